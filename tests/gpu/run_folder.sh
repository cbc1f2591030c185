#!/bin/sh
# Runs the programs beside this script on the GPU, and times the benchmarks against their twins.
# Any arguments are a command to run each program under, such as compute-sanitizer.
cd "$(dirname "$0")" || exit
export XCUF_DEVICE=gpu
status=0

for expected in programs/*.expected; do
  program=${expected%.expected}
  if "$@" "./$program" >output && grep -v '^=========' output | diff "$expected" -; then
    echo "ok   $program"
  else
    echo "FAIL $program"
    status=1
  fi
done

for twin in benchmarks/*.twin; do
  [ -e "$twin" ] && [ $# = 0 ] || continue
  { "./${twin%.twin}" && "./$twin"; } | awk -v name="${twin%.twin}" '
    { figure[NR] = $2 }
    END {
      if (NR != 4 || (figure[1] / figure[3] - 1) ^ 2 > 1e-8) { print "FAIL " name; exit 1 }
      printf "ok   %s: %.3f times the time of nvcc\n", name, figure[2] / figure[4]
    }' || status=1
done
exit $status

// Thrust, with enough elements that its blocks wait for each other's results.
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "check.h"

static void run() {
  std::vector<long> wanted(50000), got(wanted.size());
  for (long n = 0; n < wanted.size(); n++) wanted[n] = n * n * 7919 % 1000003 - 500000;
  thrust::device_vector<long> values(wanted.begin(), wanted.end());

  thrust::sort(values.begin(), values.end());
  std::sort(wanted.begin(), wanted.end());
  thrust::copy(values.begin(), values.end(), got.begin());
  CHECK(got == wanted);

  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::partial_sum(wanted.begin(), wanted.end(), wanted.begin());
  thrust::copy(values.begin(), values.end(), got.begin());
  CHECK(got == wanted);
}

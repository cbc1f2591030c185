// Each program defines `run`, which prints what fails and counts what it has checked.
#include <cstdio>

static int checked;
#define CHECK(condition)                                                                           \
  (checked++, (condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))

template <class T> static T *managed(int count) {
  T *made;
  cudaMallocManaged(&made, count * sizeof(T));
  cudaMemset(made, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return made;
}

static void run();

extern "C" void check() {
  run();
  CHECK(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
  printf("%d checked\n", checked);
}

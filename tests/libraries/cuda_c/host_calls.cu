// Variables, calls, and what host code asks of libcudart.
#include <cstring>

#include "check.h"

__constant__ float weights[4];
__device__ int primes[5] = {2, 3, 5, 7};
__device__ int *third = &primes[2];
__managed__ int both = 40;

struct shape {
  __device__ virtual int area(int side) const { return side * side; }
};
struct triangle : shape {
  __device__ int area(int side) const override { return side * side / 2; }
};
struct record {
  char tag;
  double values[3];
};

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void use_variables(float *out, record given) {
  out[0] = weights[1] + weights[3] + *third + given.tag + given.values[both % 3];
  primes[4] = 11, both += 2;
  shape *made = given.tag ? new triangle : new shape;
  out[1] = made->area(6) + fibonacci(both - 32);
  delete made;
}

__global__ void __launch_bounds__(64) add(int *to, int value) { to[threadIdx.x] += value; }

static void run() {
  float *out = managed<float>(2), given[] = {1, 2, 4};
  int last = 0, *cells = managed<int>(64);
  size_t bytes;
  CHECK(cudaMemcpyToSymbol(weights, given, sizeof given, sizeof(float)) == cudaSuccess);
  CHECK(both == 40);
  use_variables<<<1, 1>>>(out, {1, {0.25, 0.5, 0.75}});
  cudaMemcpyFromSymbol(&last, primes, sizeof last, 4 * sizeof last);
  CHECK(out[0] == 11.5 && out[1] == 18 + 55 && last == 11 && both == 42);
  CHECK(cudaGetSymbolSize(&bytes, primes) == cudaSuccess && bytes == 20);
  CHECK(cudaMemcpyToSymbol(weights, given, sizeof given, 8) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);

  add<<<1, 65>>>(cells, 1);
  CHECK(cudaGetLastError() != cudaSuccess);
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, add) == 0 && attributes.maxThreadsPerBlock == 64);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, 64, 0, stream>>>(cells, 5);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream), cudaGraphLaunch(executable, stream);
  cudaLaunchConfig_t how = {1, 64, 0, stream};
  cudaLaunchKernelEx(&how, add, cells, 100);
  cudaStreamSynchronize(stream);
  CHECK(cells[63] == 110);

  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0) == cudaSuccess && strstr(device.name, "CPU"));
  CHECK(device.warpSize == 32 && device.maxGridSize[1] == 65535 && device.cooperativeLaunch);
  cudaPointerAttributes pointer;
  CHECK(cudaPointerGetAttributes(&pointer, cells) == 0 && pointer.type == cudaMemoryTypeManaged);
  CHECK(cudaMallocPitch(&cells, &bytes, 100, 3) == cudaSuccess && bytes >= 100);
  CHECK(cudaStreamAttachMemAsync(stream, out) == cudaSuccess);
}

// Called by calls.cuf, with every way in which x86-64 passes a value.
struct pair { float weight; int count; double offset; };
struct triple { double values[3]; };

extern "C" {
__device__ int scale;
__device__ int in_fortran(float unused, int n);
__device__ int in_another_file(int n);

__device__ double mixed(float unused, int n, double x, signed char small, float *cell) {
  *cell = 0.5f;
  return n * x + small;
}
__device__ pair swapped(pair given) { return {(float)given.offset, -given.count, given.weight}; }
__device__ triple rotated(triple given) { return {given.values[1], given.values[2], given.values[0]}; }
__device__ int neighbour(int own) {
  __shared__ int all[4];
  all[threadIdx.x] = own;
  __syncthreads();
  return all[(threadIdx.x + 1) % 4];
}
__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 2;
#else
  return 1;
#endif
}
__device__ int through_both(int n) { return scale * in_fortran(0, in_another_file(n)); }

__global__ void fill(int *a, int first) { a[threadIdx.x] = first + threadIdx.x; }
void prepare(int *a, int wanted) {
  cudaMemcpyToSymbol(scale, &wanted, sizeof wanted);
  fill<<<1, 2>>>(a + 2, 30);
}
}

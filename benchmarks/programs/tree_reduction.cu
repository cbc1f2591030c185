#include "twin.cuh"

const int threads = 256, terms = 4;

__global__ void add_squares(int n, const double *x, double *total) {
  __shared__ double partial[threads];
  int me = threadIdx.x, first = me + terms * threads * blockIdx.x;
  double own = 0;
  for (int i = first; i <= min(n - 1, first + (terms - 1) * threads); i += threads)
    own += x[i] * x[i];
  partial[me] = own;
  for (int distance = threads / 2; distance > 0; distance /= 2) {
    __syncthreads();
    if (me < distance) partial[me] += partial[me + distance];
  }
  if (me == 0) atomicAdd(total, partial[0]);
}

int main() {
  const int n = 7200000;
  std::vector<double> host(n);
  for (int i = 0; i < n; i++) host[i] = (i + 1) & 127;
  double *x = to_device(host), *total = to_device(std::vector<double>(1));
  auto round = [=] { add_squares<<<(n - 1) / (terms * threads) + 1, threads>>>(n, x, total); };
  measure(100, round, total, 1, itself);
}

#include "twin.cuh"

__global__ void triad(int n, double *z, const double *x, double alpha, const double *y) {
  int i = threadIdx.x + blockDim.x * blockIdx.x;
  if (i < n) z[i] = x[i] + alpha * y[i];
}

int main() {
  const int n = 6000011, threads = 256;
  std::vector<double> host(n);
  for (int i = 0; i < n; i++) host[i] = (i + 1) & 31;
  double *x = to_device(host), *y = to_device(host), *z = to_device(host);
  auto round = [=] {
    triad<<<(n - 1) / threads + 1, threads>>>(n, z, x, 1.5, y);
    triad<<<(n - 1) / threads + 1, threads>>>(n, x, z, -0.5, y);
  };
  measure(30, round, x, n, itself);
}

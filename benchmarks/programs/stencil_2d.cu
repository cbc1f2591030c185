#include "twin.cuh"

__global__ void step(int nx, int ny, const double *old, double *next) {
  int i = threadIdx.x + blockDim.x * blockIdx.x, j = threadIdx.y + blockDim.y * blockIdx.y;
  if (i > 0 && i < nx - 1 && j > 0 && j < ny - 1) {
    long at = i + (long)j * nx;
    next[at] = 0.5 * old[at] + 0.125 * (old[at - 1] + old[at + 1] + old[at - nx] + old[at + nx]);
  }
}

int main() {
  const int nx = 2200, ny = 1900;
  std::vector<double> host(nx * ny);
  for (int at = 0; at < nx * ny; at++) host[at] = ((at % nx + 1) ^ (at / nx + 1)) & 63;
  double *a = to_device(host), *b = to_device(host);
  dim3 threads(32, 8), blocks((nx - 1) / 32 + 1, (ny - 1) / 8 + 1);
  auto round = [=] {
    step<<<blocks, threads>>>(nx, ny, a, b);
    step<<<blocks, threads>>>(nx, ny, b, a);
  };
  measure(40, round, a, nx * ny, [](double value) { return value * value; });
}

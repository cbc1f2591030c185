#include "twin.cuh"

const int tile = 16;

__global__ void multiply(int n, const float *left, const float *right, float *product) {
  __shared__ float left_tile[tile][tile], right_tile[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  long row = x + tile * blockIdx.x, column = y + tile * blockIdx.y;
  float total = 0;
  for (int offset = 0; offset <= n - tile; offset += tile) {
    left_tile[y][x] = left[row + (long)(offset + y) * n];
    right_tile[y][x] = right[offset + x + column * n];
    __syncthreads();
    for (int k = 0; k < tile; k++) total += left_tile[k][x] * right_tile[y][k];
    __syncthreads();
  }
  product[row + column * n] = total;
}

int main() {
  const int n = 62 * tile;
  std::vector<float> host(n * n);
  for (int j = 1; j <= n; j++)
    for (int i = 1; i <= n; i++) host[i - 1 + (j - 1) * n] = (5 * i + (i ^ j)) & 7;
  float *a = to_device(host), *b = to_device(host), *c = to_device(host);
  auto round = [=] { multiply<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(n, a, b, c); };
  measure(8, round, c, n * n, itself);
}

#include <cmath>

#include "twin.cuh"

const int threads = 128;

__global__ void attract(int n, const double *position, const double *mass, double *pull) {
  __shared__ double their_position[3][threads], their_mass[threads];
  int me = threadIdx.x, body = me + threads * blockIdx.x;
  double own[3], total[3] = {}, d[3];
  for (int k = 0; k < 3; k++) own[k] = position[body + (long)k * n];
  for (int offset = 0; offset <= n - threads; offset += threads) {
    __syncthreads();
    for (int k = 0; k < 3; k++) their_position[k][me] = position[offset + me + (long)k * n];
    their_mass[me] = mass[offset + me];
    __syncthreads();
    for (int other = 0; other < threads; other++) {
      for (int k = 0; k < 3; k++) d[k] = their_position[k][other] - own[k];
      double square = 1e-3 + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      double weight = their_mass[other] / (square * sqrt(square));
      for (int k = 0; k < 3; k++) total[k] += d[k] * weight;
    }
  }
  for (int k = 0; k < 3; k++) pull[body + (long)k * n] = total[k];
}

int main() {
  const int n = 56 * threads, periods[] = {19, 23, 29};
  std::vector<double> host(3 * n);
  for (int at = 0; at < 3 * n; at++) host[at] = (at % n + 1) % periods[at / n];
  double *position = to_device(host), *pull = to_device(host);
  double *mass = to_device(std::vector<double>(n, 0.5));
  auto round = [=] { attract<<<n / threads, threads>>>(n, position, mass, pull); };
  measure(8, round, pull, 3 * n, [](double value) { return std::abs(value); });
}

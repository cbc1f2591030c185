extern "C" __device__ int in_another_file(int n) { return n + 100; }

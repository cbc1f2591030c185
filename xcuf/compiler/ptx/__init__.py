"""Translates PTX to C, for a machine that provides what `runtime/libraries/cuda_c/ptx.h` declares.

There are two such machines: the CPU back end, for nvcc's kernels, and the tests' simulator.
"""

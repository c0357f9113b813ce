// All of weft, with tensors on the GPU. Link the target weft::cuda, which brings nvcc's flags.
#pragma once

#ifndef __CUDACC__
#error "weft: <weft/cuda.cuh> is for .cu files, which nvcc compiles"
#elif !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error \
    "weft: link weft::cuda, or pass --expt-relaxed-constexpr; without it nvcc leaves kernels empty"
#else
#include <weft/device.cuh>
#include <weft/kernels/cuda/entry.cuh>
#endif

// The few moves that a vendor does better than plain OpenCL C 1.2.
#pragma once

// Every function is inlined, so that radices, passes and modes are constants where they are used.
#define FN static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#if PTX
#include "device/nvidia.cl"
#else
#include "device/portable.cl"
#endif

FN void syncGroup(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// The few moves that a vendor does better than plain OpenCL C 1.2.
#pragma once

// Every function is inlined, so that radices, passes and modes are constants where they are used.
#define FN static inline __attribute__((always_inline))
#define NO_UNROLL _Pragma("unroll 1")

// Clang optimises a function before it inlines it. Under the plain pragma it would unroll a loop of unknown length in
// part and then never in full, which leaves a butterfly's values in memory. NVIDIA's compiler inlines first.
#if __clang_major__ >= 4 && !defined(__NV_CL_C_VERSION)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("unroll")
#endif

#if PTX
#include "device/nvidia.cl"
#else
#include "device/portable.cl"
#endif

FN void syncGroup(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// Finds out what a device can do by trying it.

#include "device/device.cl"

// Leaves 1 in each result if LOCAL_WORDS of local memory, and the primitives, work.
KERNEL(THREADS) probeLocal(global uint* results) {
  local uint cells[LOCAL_WORDS];
  const uint me = freshLocalId();
  for (uint i = me; i < LOCAL_WORDS; i += THREADS) cells[i] = i;
  syncGroup();
  syncWarp();
  expectRange((global const uchar*)results, 64, me);
  pause(1);
  const bool right = cells[LOCAL_WORDS - 1 - me] == LOCAL_WORDS - 1 - me && signedLowBits(me | 256, 9) < 0;
  post(results + me, peek(results + me) + right);
}

#if FP64_RATE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Does 8 multiply-adds a round in each work-item.
#define RATE_PROBE(name, Float)                                                    \
  KERNEL(THREADS) name(global uint* results, uint rounds) {                        \
    Float##8 x = (Float##8)(0, 1, 2, 3, 4, 5, 6, 7) + (Float)get_global_id(0);     \
    for (uint i = 0; i < rounds; ++i) x = fma(x, (Float##8)0.75f, (Float##8)0.5f); \
    if (any(x < 0)) results[0] = 1;                                                \
  }
RATE_PROBE(probeFp64, double)
RATE_PROBE(probeFp32, float)
#endif

// The primitives of portable.cl in inline PTX, for compute capability 7.0 and later.

// With reqd_work_group_size, the compiler would ignore the limit on registers.
#define KERNEL(groupSize) kernel void

FN uint freshLocalId(void) {
  uint id;
  __asm volatile("mov.u32 %0, %%tid.x;" : "=r"(id));
  __builtin_assume(id < THREADS);
  return id;
}

FN void syncWarp(void) { __asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

FN int signedLowBits(int x, uint bits) {
  int low;
  __asm("szext.wrap.s32 %0, %1, %2;" : "=r"(low) : "r"(x), "r"(bits));
  return low;
}

// The compiler would widen the factors and need three multiplications, and it takes mad.wide apart again.
#define MUL_ADD_WIDE(type)                                                    \
  uint low, high;                                                             \
  __asm("mad.lo.cc." type " %0, %2, %3, %4; madc.hi." type " %1, %2, %3, %5;" \
        : "=&r"(low), "=r"(high)                                              \
        : "r"(a), "r"(b), "r"((uint)c), "r"((uint)(c >> 32)));                \
  return upsample(high, low)
FN ulong mulAddWide(int a, int b, ulong c) { MUL_ADD_WIDE("s32"); }
FN ulong mulAddWideUnsigned(uint a, uint b, ulong c) { MUL_ADD_WIDE("u32"); }
FN ulong mulWide(int a, int b) {
  ulong product;
  __asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}

// Every launch has one layer of groups.
FN int opaque(int x) {
  int hidden;
  __asm("{ .reg .u32 one; mov.u32 one, %%nctaid.z; xor.b32 %0, one, %1; }" : "=r"(hidden) : "r"(x ^ 1));
  return hidden;
}

// Data larger than L2 would flush itself out before each reuse. So KEEP percent of the stores ask to stay, and
// everything else asks to leave first.
#define TEXT(x) #x
#define VALUE_TEXT(x) TEXT(x)
#if KEEP
#define HINTED(instruction, policy, operands) \
  "{ .reg .b64 policy; createpolicy.fractional." policy "; " instruction ".L2::cache_hint" operands ", policy; }"
#else
#define HINTED(instruction, policy, operands) instruction operands ";"
#endif
#define LEAVE "L2::evict_first.b64 policy, 1.0"
#define STAY "L2::evict_last.b64 policy, 1.0"
#define SOME_STAY "L2::evict_last.L2::evict_first.b64 policy, " VALUE_TEXT(KEEP) "e-2"

// With no prefetching, a miss might as well fetch the block next to it, which the neighbouring job reads.
#if KEEP && !AHEAD
#define WIDENED ".L2::128B"
#else
#define WIDENED ""
#endif

// Loads bypass L1, which is not coherent between multiprocessors.
FN ulong2 streamIn16(global const uchar* at) {
  ulong x, y;
  __asm volatile(HINTED("ld.global.cg", LEAVE, WIDENED ".v2.b64 {%0, %1}, [%2]") : "=l"(x), "=l"(y) : "l"(at));
  return (ulong2)(x, y);
}
FN uint2 streamIn8(global const uchar* at) {
  uint x, y;
  __asm volatile(HINTED("ld.global.cg", LEAVE, ".v2.b32 {%0, %1}, [%2]") : "=r"(x), "=r"(y) : "l"(at));
  return (uint2)(x, y);
}
FN void streamOut16(global uchar* at, ulong2 x) {
  __asm volatile(HINTED("st.global.L1::no_allocate", SOME_STAY, ".v2.b64 [%0], {%1, %2}")::"l"(at), "l"(x.x), "l"(x.y));
}
FN void streamOut8(global uchar* at, uint2 x) {
  __asm volatile(HINTED("st.global.L1::no_allocate", SOME_STAY, ".v2.b32 [%0], {%1, %2}")::"l"(at), "r"(x.x), "r"(x.y));
}

FN void expectBlock(global const uchar* at) { __asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }
FN void expectRange(global const uchar* at, uint bytes, uint me) {
#if CAPABILITY >= 90
  if (me == 0) __asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at), "r"(bytes));
#else
  for (uint done = 64 * me; done < bytes; done += 64 * THREADS) expectBlock(at + done);
#endif
}

// A sleep may take twice what it asks for, so this one watches the clock, which ticks at about 2 GHz.
FN void pause(uint nanoseconds) {
  uint first, now;
  __asm volatile("mov.u32 %0, %%clock;" : "=r"(first));
  for (now = first; now - first < 2 * nanoseconds;) {
    __asm volatile("nanosleep.u32 100; mov.u32 %0, %%clock;" : "=r"(now));
  }
}

FN uint peek(global uint* at) {
  uint x;
  __asm volatile(HINTED("ld.relaxed.gpu.global", STAY, ".b32 %0, [%1]") : "=r"(x) : "l"(at));
  return x;
}
FN uint take(global uint* at) {
  uint x;
  __asm volatile(HINTED("atom.relaxed.gpu.global.exch", STAY, ".b32 %0, [%1], 0") : "=r"(x) : "l"(at));
  return x;
}
FN void post(global uint* at, uint x) {
  __asm volatile(HINTED("st.relaxed.gpu.global", STAY, ".b32 [%0], %1")::"l"(at), "r"(x));
}

FN void releaseAdd(global uint* counter, uint x) {
  __asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(counter), "r"(x) : "memory");
}

// The primitives of portable.cl in inline PTX, for compute capability 7.0 and later, and those of the carry flag.

// In a group of eight warps, w and w + 4 share a scheduler. They get neighbouring indices, and so form a team.
FN uint freshLocalId(void) {
  uint id;
  __asm volatile("mov.u32 %0, %%tid.x;" : "=r"(id));
  ASSUME(id < THREADS);
  if (THREADS == 256) id = (id & 31) | (id >> 2 & 32) | (id << 1 & 192);
  return id;
}

// A barrier whose number is in a register reserves all 16 for the group, and a GeForce has 16 to 24 for all groups of a
// multiprocessor together. So each team has an instruction of its own.
#define TEAM_BARRIER(team, number)                                                              \
  if (team * size < THREADS)                                                                    \
  __asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, " #team "; @p bar.sync " #number ", %1; }" \
                 :                                                                              \
                 : "r"(freshLocalId() / size), "r"(size)                                        \
                 : "memory")
FN void syncWarps(uint size) {
  if (size == 32) {
    __asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
  } else {
    TEAM_BARRIER(0, 1);
    TEAM_BARRIER(1, 2);
    TEAM_BARRIER(2, 3);
    TEAM_BARRIER(3, 4);
    TEAM_BARRIER(4, 5);
    TEAM_BARRIER(5, 6);
    TEAM_BARRIER(6, 7);
    TEAM_BARRIER(7, 8);
  }
}

FN int asComputed(int x) {
  __asm("mov.b32 %0, %0;" : "+r"(x));
  return x;
}

FN int signedLowBits(int x, uint bits) {
  int low;
  __asm("szext.wrap.s32 %0, %1, %2;" : "=r"(low) : "r"(x), "r"(bits));
  return low;
}

// a + b or a - b modulo 2^32 - 2, from and to [0, 2^32 - 2], plus the constant `offset`: two instructions once
// assembled. The sum starts from a carry, so that 2^32 - 1 counts as too large. After sub.cc the flag that addc reads
// is set if there was no borrow, which the probe checks.
#define SUM_IN_PTX(instructions)                             \
  __asm("{ .reg .u32 flag; .reg .pred p; " instructions " }" \
        : "=&r"(result)                                      \
        : "r"(a), "r"(b), "r"(offset - (subtracts ? 2 : 1)))
#define ADD_FLAG_TWICE "addc.u32 %0, %0, %3; addc.u32 %0, %0, 0;"
FN uint sumEndAround(uint a, uint b, bool subtracts, uint offset) {
  uint result;
  if (!subtracts) {
    SUM_IN_PTX("add.cc.u32 flag, 1, -1; addc.cc.u32 %0, %1, %2; " ADD_FLAG_TWICE);
  } else if (offset == 0) {  // the multiplier's pipe, which has less to do, can take this correction
    SUM_IN_PTX("sub.cc.u32 %0, %1, %2; addc.u32 flag, 0, 0; setp.eq.u32 p, flag, 0; @p sub.u32 %0, %0, 2;");
  } else {
    SUM_IN_PTX("sub.cc.u32 %0, %1, %2; " ADD_FLAG_TWICE);
  }
  return result;
}

// The upper word of x, less 1, plus half the lower word, likewise modulo 2^32 - 2 and in two instructions.
FN uint foldEndAround(ulong x) {
  uint result;
  __asm("mad.hi.cc.u32 %0, %1, 0x80000000, %2; addc.u32 %0, %0, -1; addc.u32 %0, %0, 0;"
        : "=&r"(result)
        : "r"((uint)x), "r"((uint)(x >> 32)));
  return result;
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

// Data larger than L2 would flush itself out before each reuse. So with CACHE_HINTS it asks to leave first, but for the
// stores that are to stay. The few words that groups pass to each other ask to leave last.
#if CACHE_HINTS
#define HINTED(instruction, priority, operands)                                                \
  "{ .reg .b64 policy; createpolicy.fractional.L2::" priority ".b64 policy, 1.0; " instruction \
  ".L2::cache_hint" operands ", policy; }"
#else
#define HINTED(instruction, priority, operands) instruction operands ";"
#endif
#define LEAVE "evict_first"
#define STAY "evict_last"

// A miss might as well fetch the block next to it, which the neighbouring job reads.
#if WIDE_LOADS
#define WIDENED ".L2::128B"
#else
#define WIDENED ""
#endif

// Loads bypass L1, which has the twiddles to hold.
FN uint4 streamIn(global const uchar* at) {
  ulong x, y;
  __asm volatile(HINTED("ld.global.cg", LEAVE, WIDENED ".v2.b64 {%0, %1}, [%2]") : "=l"(x), "=l"(y) : "l"(at));
  return as_uint4((ulong2)(x, y));
}

// A store that stays names its policy too, for without one it is evicted sooner.
FN void streamOut(global uchar* at, uint4 x, bool stays) {
#if CACHE_HINTS
  __asm volatile(
      "{ .reg .pred p; .reg .b64 stay, leave; setp.ne.u32 p, %5, 0; "
      "createpolicy.fractional.L2::evict_normal.b64 stay, 1.0; createpolicy.fractional.L2::" LEAVE
      ".b64 leave, 1.0; "
      "selp.b64 stay, stay, leave, p; st.global.L1::no_allocate.L2::cache_hint.v4.b32 [%0], {%1, %2, %3, %4}, stay; "
      "}" ::"l"(at),
      "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"((uint)stays));
#else
  __asm volatile("st.global.L1::no_allocate.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(x.x), "r"(x.y), "r"(x.z),
                 "r"(x.w));
#endif
}

FN void prefetchBlock(global const uchar* at) { __asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }
FN void prefetchRange(global const uchar* at, uint bytes, uint me) {
#if CAPABILITY >= 90
  if (me == 0) __asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(at), "r"(bytes));
#else
  for (uint done = 64 * me; done < bytes; done += 64 * THREADS) prefetchBlock(at + done);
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

FN uint loadRelaxed(global uint* at) {
  uint x;
  __asm volatile(HINTED("ld.relaxed.gpu.global", STAY, ".b32 %0, [%1]") : "=r"(x) : "l"(at));
  return x;
}
FN uint takeRelaxed(global uint* at) {
  uint x;
  __asm volatile(HINTED("atom.relaxed.gpu.global.exch", STAY, ".b32 %0, [%1], 0") : "=r"(x) : "l"(at));
  return x;
}
FN void storeRelaxed(global uint* at, uint x) {
  __asm volatile(HINTED("st.relaxed.gpu.global", STAY, ".b32 [%0], %1")::"l"(at), "r"(x));
}

FN void releaseAdd(global uint* counter, uint x) {
  __asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(counter), "r"(x) : "memory");
}
FN uint loadAcquire(global uint* at) {
  uint x;
  __asm volatile("ld.acquire.gpu.global.b32 %0, [%1];" : "=r"(x) : "l"(at) : "memory");
  return x;
}

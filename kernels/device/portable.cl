// The plain form of each primitive, and its contract.

// An index of the work-item in its group, in a way that keeps the compiler from holding what follows from it in
// registers. It need not be get_local_id(0).
FN uint freshLocalId(void) {
  const uint id = get_local_id(0);
  ASSUME(id < THREADS);
  return id;
}

// A barrier for `size` neighbouring work-items at least, a multiple of 32.
FN void syncWarps(uint size) { syncGroup(); }

// x itself, in a way that keeps the compiler from computing it anew in another form for each of its uses.
FN int asComputed(int x) { return x; }

// The low bits of x as a signed number.
FN int signedLowBits(int x, uint bits) { return (int)((uint)x << (32 - bits)) >> (32 - bits); }

// a * b + c, modulo 2^64.
FN ulong mulAddWide(int a, int b, ulong c) { return (long)a * b + c; }
FN ulong mulAddWideUnsigned(uint a, uint b, ulong c) { return (ulong)a * b + c; }
FN ulong mulWide(int a, int b) { return (long)a * b; }

// Transform data is read once and written once a pass, and other groups of the same launch may have written it.
// A store may ask to stay in the cache.
FN uint4 streamIn(global const uchar* at) { return *(global const uint4*)at; }
FN void streamOut(global uchar* at, uint4 x, bool stays) { *(global uint4*)at = x; }

// Hints that data will be needed soon: the 64 bytes at an address, or a range that the whole group names. Plain OpenCL
// could only load them, and a Radeon's wave would wait for that.
FN void prefetchBlock(global const uchar* at) {}
FN void prefetchRange(global const uchar* at, uint bytes, uint me) {}

// Lets other groups run, if it can.
FN void pause(uint nanoseconds) {}

// Words that groups of one launch pass to each other.
FN uint loadRelaxed(global uint* at) { return atomic_or(at, 0); }
FN uint takeRelaxed(global uint* at) { return atomic_xchg(at, 0); }
FN void storeRelaxed(global uint* at, uint x) { atomic_xchg(at, x); }

// A group that acquires the sum sees the stores that the adding group made before it.
// OpenCL 1.2 promises that only where caches are coherent.
FN void releaseAdd(global uint* counter, uint x) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_add(counter, x);
}
FN uint loadAcquire(global uint* at) {
  const uint x = loadRelaxed(at);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  return x;
}

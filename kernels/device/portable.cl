// The plain form of each primitive, and its contract.

#define KERNEL(groupSize) kernel __attribute__((reqd_work_group_size(groupSize, 1, 1))) void

// The work-item's index, in a way that keeps the compiler from holding what follows from it in registers.
FN uint freshLocalId(void) { return get_local_id(0); }

// A barrier for 32 neighbouring work-items at least.
FN void syncWarp(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// The low bits of x as a signed number.
FN int signedLowBits(int x, uint bits) { return (int)((uint)x << (32 - bits)) >> (32 - bits); }

// a * b + c, modulo 2^64.
FN ulong mulAddWide(int a, int b, ulong c) { return (long)a * b + c; }
FN ulong mulAddWideUnsigned(uint a, uint b, ulong c) { return (ulong)a * b + c; }
FN ulong mulWide(int a, int b) { return (long)a * b; }

// A constant, in a way that keeps the compiler from folding it into others.
FN int opaque(int x) { return x; }

// Transform data is read once and written once a pass, and other groups of the same launch may have written it.
FN ulong2 streamIn16(global const uchar* at) { return *(global const ulong2*)at; }
FN uint2 streamIn8(global const uchar* at) { return *(global const uint2*)at; }
FN void streamOut16(global uchar* at, ulong2 x) { *(global ulong2*)at = x; }
FN void streamOut8(global uchar* at, uint2 x) { *(global uint2*)at = x; }

// Hints that data will be needed soon: the block at an address, or a range that the whole group names.
FN void expectBlock(global const uchar* at) {}
FN void expectRange(global const uchar* at, uint bytes, uint me) {}

// Lets other groups run, if it can.
FN void pause(uint nanoseconds) {}

// Words that groups of one launch pass to each other.
FN uint peek(global uint* at) { return atomic_or(at, 0); }
FN uint take(global uint* at) { return atomic_xchg(at, 0); }
FN void post(global uint* at, uint x) { atomic_xchg(at, x); }

// Adds to a counter once the group's earlier stores are visible. OpenCL 1.2 promises that to other groups only where
// caches are coherent.
FN void releaseAdd(global uint* counter, uint x) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_add(counter, x);
}

// Reading and writing an Elem in each kind of memory.
#pragma once

#include "contract.h"
#include "field/elem.cl"

#if HAS_FP64
FN Elem fromBits(uint4 bits) { return as_double2(bits); }
#else
FN Elem fromBits(uint4 bits) { return bits; }
#endif

// A constant list has four words for each entry.
FN Elem constantElem(constant uint* list, uint index) {
  constant uint* at = list + 4 * index;
  return fromBits((uint4)(at[0], at[1], at[2], at[3]));
}

// An index plus an offset that is meant to be a constant, kept apart so that it ends up in the instruction.
typedef struct {
  uint index;
  int offset;
} Address;

// All twiddles share one buffer. With PTX a float lies before its exact part there, the other way round than in the
// data, so that a product finds its operands in different banks of registers.
typedef global const uint4* Twiddles;

FN Elem readTwiddle(Twiddles twiddles, uint index, uint offset) {
  const uint4 bits = (twiddles + index)[offset];
  return fromBits(PTX && !HAS_FP64 ? bits.yxwz : bits);
}

// A cell is the place of one point in local memory.
typedef local uint4* Cells;

#define DECLARE_CELLS(name) local uint4 name[LOCAL_ELEMS] __attribute__((aligned(128)))

FN Elem readCell(Cells cells, Address at) { return fromBits((cells + at.index)[at.offset]); }
FN void writeCell(Cells cells, Address at, Elem a) { (cells + at.index)[at.offset] = as_uint4(a); }

// Transform data in global memory.
FN long byteOf(Address at) { return (long)((ulong)at.index * ELEM_BYTES) + (long)at.offset * ELEM_BYTES; }

FN Elem readData(global const uchar* data, Address at) { return fromBits(streamIn(data + byteOf(at))); }
FN void writeData(global uchar* data, Address at, Elem a, bool staysInCache) {
  streamOut(data + byteOf(at), as_uint4(a), staysInCache);
}

// The second term of a sum that is formed as it is read.
typedef struct {
  global const uchar* data;  // or 0
  bool subtracts;
} Addend;

FN Elem plusAddend(Elem a, Addend addend, Address at) {
  return add(a, negIf(readData(addend.data, at), addend.subtracts));
}

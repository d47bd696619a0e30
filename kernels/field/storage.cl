// How an Elem lies in each kind of memory: a wide piece of 16 bytes and, if its parts B do not fit there, a narrow
// piece of 8.
#pragma once

#include "contract.h"
#include "field/elem.cl"

#define HAS_NARROW HAS_GF61
#define ELEM_BYTES (HAS_NARROW ? 24 : 16)

#if HAS_NARROW
FN Elem fromBits(uint4 wide, uint2 narrow) { return (Elem)(as_ulong(wide.lo), narrow.x, as_ulong(wide.hi), narrow.y); }
FN uint4 wideBits(Elem a) { return as_uint4(a.even); }
FN uint2 narrowBits(Elem a) { return (uint2)((uint)a.s1, (uint)a.s3); }
#else
#if HAS_FP64
FN Elem fromBits(uint4 wide, uint2 narrow) { return as_double2(wide); }
#else
FN Elem fromBits(uint4 wide, uint2 narrow) { return wide; }
#endif
FN uint4 wideBits(Elem a) { return as_uint4(a); }
FN uint2 narrowBits(Elem a) { return (uint2)(0); }
#endif

// A constant list has six words for each entry.
FN Elem constantElem(constant uint* list, uint index) {
  constant uint* at = list + 6 * index;
  return fromBits((uint4)(at[0], at[1], at[2], at[3]), (uint2)(at[4], at[5]));
}

// An index plus an offset that is meant to be a constant, kept apart so that it ends up in the instruction.
typedef struct {
  uint index;
  int offset;
} Address;

// All twiddles share one buffer: TWIDDLE_ELEMS wide pieces, then as many narrow ones.
typedef global const uint4* Twiddles;

FN Elem readTwiddle(Twiddles twiddles, uint index, uint offset) {
  global const uint2* narrow = (global const uint2*)(twiddles + TWIDDLE_ELEMS);
  return fromBits((twiddles + index)[offset], HAS_NARROW ? (narrow + index)[offset] : (uint2)(0));
}

// Local memory is laid out likewise.
typedef struct {
  local uint4* wide;
  local uint2* narrow;
} Cells;

#define DECLARE_CELLS(name)                                                                     \
  local uint4 name##Memory[(LOCAL_ELEMS * ELEM_BYTES + 15) / 16] __attribute__((aligned(128))); \
  const Cells name = {name##Memory, (local uint2*)(name##Memory + LOCAL_ELEMS)}

FN local uint4* wideCell(Cells cells, Address at) { return cells.wide + at.index + at.offset; }
FN local uint2* narrowCell(Cells cells, Address at) { return cells.narrow + at.index + at.offset; }

FN Elem readCell(Cells cells, Address at) {
  return fromBits(*wideCell(cells, at), HAS_NARROW ? *narrowCell(cells, at) : (uint2)(0));
}
FN void writeCell(Cells cells, Address at, Elem a) {
  *wideCell(cells, at) = wideBits(a);
  if (HAS_NARROW) *narrowCell(cells, at) = narrowBits(a);
}

// Transform data comes in fours, the wide pieces and then the narrow ones, so that neighbours share memory sectors.
// Offsets into it are multiples of four.
FN long byteOfFour(Address at) {
  return (long)((ulong)(at.index / 4) * (4 * ELEM_BYTES)) + (long)at.offset * ELEM_BYTES;
}
FN long wideByte(Address at) {
  return HAS_NARROW ? byteOfFour(at) + at.index % 4 * 16 : (long)((ulong)at.index * 16) + (long)at.offset * 16;
}
FN long narrowByte(Address at) { return byteOfFour(at) + 4 * 16 + at.index % 4 * 8; }

FN Elem readData(global const uchar* data, Address at) {
  return fromBits(streamIn16(data + wideByte(at)), HAS_NARROW ? streamIn8(data + narrowByte(at)) : (uint2)(0));
}
FN void writeData(global uchar* data, Address at, Elem a, bool staysInCache) {
  streamOut16(data + wideByte(at), wideBits(a), staysInCache);
  if (HAS_NARROW) streamOut8(data + narrowByte(at), narrowBits(a), staysInCache);
}

// The second term of a sum that is formed as it is read.
typedef struct {
  global const uchar* data;  // or 0
  bool subtracts;
} Addend;

// Gives bound 2.
FN Elem plusAddend(Elem a, Addend addend, Address at) {
  return add(partialReduce(a), negIf(partialReduce(readData(addend.data, at)), addend.subtracts));
}

// How an Elem lies in each kind of memory: a wide piece of 16 bytes and, if its second parts do not fit there, a narrow
// piece of 8.
#pragma once

#include "field/elem.cl"

#define ELEM_BYTES (2 * REAL_BYTES)
#define HAS_NARROW (ELEM_BYTES > 16)

#if HAS_NARROW
FN Elem fromBits(ulong2 wide, uint2 narrow) { return (Elem)(wide.x, narrow.x, wide.y, narrow.y); }
FN ulong2 wideBits(Elem a) { return a.even; }
FN uint2 narrowBits(Elem a) { return (uint2)((uint)a.s1, (uint)a.s3); }
#else
FN Elem fromBits(ulong2 wide, uint2 narrow) { return (Elem)(AS_REAL(wide.x), AS_REAL(wide.y)); }
FN ulong2 wideBits(Elem a) { return (ulong2)(as_ulong(a.re), as_ulong(a.im)); }
FN uint2 narrowBits(Elem a) { return (uint2)(0); }
#endif

// Constants come as three integers each.
FN Elem constantElem(constant ulong* list, uint index) {
  const ulong narrow = list[3 * index + 2];
  return fromBits((ulong2)(list[3 * index], list[3 * index + 1]), (uint2)((uint)narrow, (uint)(narrow >> 32)));
}

// An index plus an offset that is meant to be a constant, kept apart so that it ends up in the instruction.
typedef struct {
  uint index;
  int offset;
} Place;

// All tables share one buffer: TABLE_ELEMS wide pieces, then as many narrow ones.
typedef global const ulong2* Tables;

FN Elem tableElem(Tables tables, uint index, uint offset) {
  global const uint2* narrow = (global const uint2*)(tables + TABLE_ELEMS);
  return fromBits((tables + index)[offset], HAS_NARROW ? (narrow + index)[offset] : (uint2)(0));
}

// Local memory is laid out likewise.
typedef struct {
  local ulong2* wide;
  local uint2* narrow;
} Tile;

#define DECLARE_TILE(name, elems)                                                          \
  local ulong2 name##Memory[((elems)*ELEM_BYTES + 15) / 16] __attribute__((aligned(128))); \
  const Tile name = {name##Memory, (local uint2*)(name##Memory + (elems))}

FN local ulong2* wideCell(Tile tile, Place at) { return tile.wide + at.index + at.offset; }
FN local uint2* narrowCell(Tile tile, Place at) { return tile.narrow + at.index + at.offset; }

FN Elem readTile(Tile tile, Place at) {
  return fromBits(*wideCell(tile, at), HAS_NARROW ? *narrowCell(tile, at) : (uint2)(0));
}
FN void writeTile(Tile tile, Place at, Elem a) {
  *wideCell(tile, at) = wideBits(a);
  if (HAS_NARROW) *narrowCell(tile, at) = narrowBits(a);
}

// Transform data comes in fours, wide pieces first, so that neighbours share memory sectors. Offsets into it are
// multiples of four.
FN long wideByte(Place at) {
  const long base = HAS_NARROW ? (ulong)(at.index / 4) * 96 + at.index % 4 * 16 : (ulong)at.index * 16;
  return base + (long)at.offset * ELEM_BYTES;
}
FN long narrowByte(Place at) {
  return (long)((ulong)(at.index / 4) * 96 + at.index % 4 * 8) + ((long)at.offset * ELEM_BYTES + 64);
}

FN Elem readData(global const uchar* data, Place at) {
  return fromBits(streamIn16(data + wideByte(at)), HAS_NARROW ? streamIn8(data + narrowByte(at)) : (uint2)(0));
}
FN void writeData(global uchar* data, Place at, Elem a) {
  streamOut16(data + wideByte(at), wideBits(a));
  if (HAS_NARROW) streamOut8(data + narrowByte(at), narrowBits(a));
}

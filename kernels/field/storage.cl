// How an Elem lies in each kind of memory: 16 bytes of wide parts and, for a pair of fields, 8 bytes of narrow ones.
#pragma once

#include "field/elem.cl"

#define ELEM_BYTES (NARROW == NONE ? 16 : 24)

#if NARROW == NONE
FN Elem fromBits(ulong2 wide, uint2 narrow) { return (Elem)(wideFromBits(wide.x), wideFromBits(wide.y)); }
FN ulong2 wideBits(Elem a) { return (ulong2)(as_ulong(a.re), as_ulong(a.im)); }
FN uint2 narrowBits(Elem a) { return (uint2)(0); }
#else
FN Elem fromBits(ulong2 wide, uint2 narrow) { return (Elem)(wide.x, narrow.x, wide.y, narrow.y); }
FN ulong2 wideBits(Elem a) { return a.even; }
FN uint2 narrowBits(Elem a) { return (uint2)((uint)a.s1, (uint)a.s3); }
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

// All tables share one buffer: TABLE_ELEMS wide parts, then as many narrow ones.
typedef global const ulong2* Tables;

FN Elem tableElem(Tables tables, uint index, uint offset) {
  global const uint2* narrow = (global const uint2*)(tables + TABLE_ELEMS);
  return fromBits((tables + index)[offset], NARROW == NONE ? (uint2)(0) : (narrow + index)[offset]);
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
  return fromBits(*wideCell(tile, at), NARROW == NONE ? (uint2)(0) : *narrowCell(tile, at));
}
FN void writeTile(Tile tile, Place at, Elem a) {
  *wideCell(tile, at) = wideBits(a);
  if (NARROW != NONE) *narrowCell(tile, at) = narrowBits(a);
}

// Transform data comes in fours, wide parts first, so that neighbours share memory sectors. Offsets into it are
// multiples of four.
FN long wideByte(Place at) {
  const long base = NARROW == NONE ? (ulong)at.index * 16 : (ulong)(at.index / 4) * 96 + at.index % 4 * 16;
  return base + (long)at.offset * ELEM_BYTES;
}
FN long narrowByte(Place at) {
  return (long)((ulong)(at.index / 4) * 96 + at.index % 4 * 8) + ((long)at.offset * ELEM_BYTES + 64);
}

FN Elem readData(global const uchar* data, Place at) {
  return fromBits(streamIn16(data + wideByte(at)), NARROW == NONE ? (uint2)(0) : streamIn8(data + narrowByte(at)));
}
FN void writeData(global uchar* data, Place at, Elem a) {
  streamOut16(data + wideByte(at), wideBits(a));
  if (NARROW != NONE) streamOut8(data + narrowByte(at), narrowBits(a));
}

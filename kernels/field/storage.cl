// How an Elem lies in each kind of memory: 16 bytes of wide parts and, for a pair of fields, 8 bytes of narrow ones.
#pragma once

#include "field/elem.cl"

#define ELEM_BYTES (NARROW == NONE ? 16 : 24)

FN Elem fromBits(ulong2 wide, uint2 narrow) {
  return (Elem){{wideFromBits(wide.x), narrowFromBits(narrow.x)}, {wideFromBits(wide.y), narrowFromBits(narrow.y)}};
}
FN ulong2 wideBits(Elem a) { return (ulong2)(as_ulong(a.re.wide), as_ulong(a.im.wide)); }
FN uint2 narrowBits(Elem a) { return (uint2)(as_uint(a.re.narrow), as_uint(a.im.narrow)); }

// Constants come as three integers each.
FN Elem constantElem(constant ulong* list, uint index) {
  const ulong narrow = list[3 * index + 2];
  return fromBits((ulong2)(list[3 * index], list[3 * index + 1]), (uint2)((uint)narrow, (uint)(narrow >> 32)));
}

// All tables share one buffer: TABLE_ELEMS wide parts, then as many narrow ones. `offset` is meant to be a constant.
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

#define DECLARE_TILE(name, elems)                             \
  local ulong2 name##Memory[((elems)*ELEM_BYTES + 15) / 16]; \
  const Tile name = {name##Memory, (local uint2*)(name##Memory + (elems))}

FN Elem readTile(Tile tile, uint index) {
  return fromBits(tile.wide[index], NARROW == NONE ? (uint2)(0) : tile.narrow[index]);
}
FN void writeTile(Tile tile, uint index, Elem a) {
  tile.wide[index] = wideBits(a);
  if (NARROW != NONE) tile.narrow[index] = narrowBits(a);
}

// Transform data comes in fours, wide parts first, so that neighbours share memory sectors. A place is an index plus
// an offset that is a multiple of four and meant to be a constant.
typedef struct {
  uint index;
  int offset;
} Place;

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

// A middle pass, for lines longer than a tile holds: one outer stage of the tail's transform, of radix MIDDLE_RADIX,
// straight from and to global memory. The last one on the way in also transposes, so that the tail reads whole tiles.

#include "fft/twiddles.cl"

#define MIDDLE_BLOCKS (HEIGHT / (MIDDLE_RADIX * MIDDLE_STRIDE))

FN void middlePass(global uchar* out, global const uchar* in, Tables tables, bool inverse) {
  // 64 work-items take 4 frequencies of 8 columns, so that both layouts are touched in runs of 256 bytes.
  const uint id = get_global_id(0), side = id / 2 % 2, m = id / 64 % (ROWS / 4) * 4 + id / 4 % 4;
  const uint column = id / (16 * ROWS) * 8 + id / 16 % 4 * 2 + id % 2;
  const uint block = column / MIDDLE_STRIDE, low = column % MIDDLE_STRIDE;
  if (block >= MIDDLE_BLOCKS) return;
  const uint a = block * MIDDLE_RADIX * MIDDLE_STRIDE + low;
  const bool transposes = MIDDLE_STRIDE == lengthOf(TAIL_PASS);
  const uint inRows = pointIndex(a, m, side), inTiles = transposes ? transposedIndex(a, m, side) : inRows;
  const uint step = 2 * ROWS * MIDDLE_STRIDE;  // in either layout

  Elem u[MAX_RADIX], w[MAX_RADIX];
  UNROLL for (uint r = 0; r < MIDDLE_RADIX; ++r) u[r] = readData(in, (Place){inverse ? inTiles : inRows, r * step});
  if (inverse) {
    tabulatedPowers(w, MIDDLE_RADIX, tables, low, MIDDLE_OUT_AT, MIDDLE_STRIDE, false);
  } else {
    tabulatedPowers(w, MIDDLE_RADIX, tables, block * ROWS + m, MIDDLE_IN_AT, MIDDLE_BLOCKS * ROWS, false);
  }
  twistedDft(u, MIDDLE_RADIX, inverse, w, false);
  UNROLL for (uint r = 0; r < MIDDLE_RADIX; ++r) writeData(out, (Place){inverse ? inRows : inTiles, r * step}, u[r]);
}

KERNEL(SMALL_GROUP) transposeIn(global uchar* out, global const uchar* in, global const ulong2* restrict tables) {
  middlePass(out, in, tables, false);
}

KERNEL(SMALL_GROUP) transposeOut(global uchar* out, global const uchar* in, global const ulong2* restrict tables) {
  middlePass(out, in, tables, true);
}

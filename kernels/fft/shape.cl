// The geometry of the two passes. A job of either is a tile of some pairs of lines, transformed in place in local
// memory, in two to four stages there and the same stages back. Stage 0 is the outer one, next to global memory.
//
// Complex point a + HEIGHT * b holds words 2a + 2 * HEIGHT * b and the next. The carry pass transforms b to the
// frequency m, for neighbouring a. The tail pass transforms a, for the frequencies m and -m: its pair's two sides.
#pragma once

#include "device/device.cl"

typedef enum { CARRY_PASS, TAIL_PASS } Pass;

#define MAX_INNER 16  // the largest radix of an inner stage

// One byte for each stage, and 0 beyond the last.
FN uint stageByte(Pass pass, uint stage) {
  return (pass == CARRY_PASS ? CARRY_RADICES : TAIL_RADICES) >> (8 * stage) & 255;
}
FN uint radixOf(Pass pass, uint stage) { return stageByte(pass, stage) ? stageByte(pass, stage) : 1; }
FN uint innerStage(Pass pass) { return stageByte(pass, 3) ? 3 : stageByte(pass, 2) ? 2 : 1; }
FN uint innerRadix(Pass pass) { return radixOf(pass, innerStage(pass)); }

// The distance in a line between the points of a butterfly.
FN uint strideOf(Pass pass, uint stage) {
  return (stage < 1 ? radixOf(pass, 1) : 1) * (stage < 2 ? radixOf(pass, 2) : 1) * (stage < 3 ? radixOf(pass, 3) : 1);
}
FN uint lengthOf(Pass pass) { return radixOf(pass, 0) * strideOf(pass, 0); }
// The shorter transforms that the stages before this one have split a line into.
FN uint blocksOf(Pass pass, uint stage) { return lengthOf(pass) / (radixOf(pass, stage) * strideOf(pass, stage)); }
FN uint innerBlocks(Pass pass) { return blocksOf(pass, innerStage(pass)); }

FN uint pairsOf(Pass pass) { return pass == CARRY_PASS ? CARRY_PAIRS : TAIL_PAIRS; }
FN uint linesOf(Pass pass) { return 2 * pairsOf(pass); }

// A tile interleaves its lines, the first of every pair before the second ones; a slot is a line's rank in that
// order. Against bank conflicts, each inner butterfly is followed by padding. With the pass's bit of SWIZZLE its points
// trade places within runs of eight instead, which takes a few more instructions and less memory.
FN bool isSwizzled(Pass pass) { return SWIZZLE >> pass & 1; }
FN uint tileIndex(Pass pass, uint position, uint slot) {
  return position * linesOf(pass) + slot + (isSwizzled(pass) ? 0 : position / innerRadix(pass) * pairsOf(pass));
}
// For a point of inner block `block` + `more`, where `more` is a constant.
FN uint swizzled(Pass pass, uint index, uint block, uint more) {
  return isSwizzled(pass) ? index ^ (block * pairsOf(pass) + more * pairsOf(pass) % 8) % 8 : index;
}

// The irrational base (Crandall and Fagin, 1994). Word i starts at bit ceil(i * EXPONENT / WORDS), is balanced about
// zero, and has the weight 2^(f / WORDS), where f, its fraction, is what the rounding up added.
//
// Words come in quads: the four neighbours that a pair of lines of the carry pass has in one row.
#pragma once

#include "fft/shape.cl"
#include "field/real.cl"

#define SHORT_BITS (EXPONENT / WORDS)
#define LONG_WORDS (EXPONENT % WORDS)

FN uint firstBitOf(uint word) { return ((ulong)word * EXPONENT + WORDS - 1) / WORDS; }
FN uint wordOfBit(uint bit) { return (ulong)bit * WORDS / EXPONENT; }
FN uint fractionOf(uint word) { return (ulong)word * (WORDS - LONG_WORDS) % WORDS; }

// For the word a constant `distance` after one with the given fraction: whether the fractions' sum wraps, and its bits.
FN int wrapsAt(uint fraction, uint distance) { return (WORDS - 1 - fractionOf(distance) - fraction) >> 31; }
FN uint bitsAt(uint fraction, uint distance) {
  const uint ifNoneWraps = SHORT_BITS + (fractionOf(distance) < LONG_WORDS);
  return ifNoneWraps + wrapsAt(fraction, distance) - wrapsAt(fraction, distance + 1);
}

// A quad as the inner stage meets it: output r of a block, for a pair of lines.
typedef struct {
  uint pair, block, r;
} Quad;

#define QUAD_PAIRS (HEIGHT / 2)

// A block's number has the digits of its first row in reverse.
FN uint rowOfBlock(uint block) {
  uint row = 0;
  UNROLL for (uint stage = innerStage(CARRY_PASS); stage > 0; --stage) {
    row = row * radixOf(CARRY_PASS, stage - 1) + block % radixOf(CARRY_PASS, stage - 1);
    block /= radixOf(CARRY_PASS, stage - 1);
  }
  return row;
}
FN uint blockOfRow(uint row) {
  uint block = 0;
  UNROLL for (uint stage = 0; stage < innerStage(CARRY_PASS); ++stage) {
    block = block * radixOf(CARRY_PASS, stage) + row % radixOf(CARRY_PASS, stage);
    row /= radixOf(CARRY_PASS, stage);
  }
  return block;
}

FN uint firstWordOf(Quad quad) {
  return 4 * quad.pair + 2 * HEIGHT * (rowOfBlock(quad.block) + quad.r * innerBlocks(CARRY_PASS));
}
FN Quad quadOfWord(uint word) {
  const uint row = word / (2 * HEIGHT), blocks = innerBlocks(CARRY_PASS);
  return (Quad){word % (2 * HEIGHT) / 4, blockOfRow(row % blocks), row / blocks};
}

// Quads are stored so that neighbouring work-items of the inner stage touch neighbouring ones.
FN uint quadIndex(Quad quad) {
  return quad.pair * lengthOf(CARRY_PASS) + quad.block + quad.r * innerBlocks(CARRY_PASS);
}
FN Quad quadAt(uint index) {
  const uint blocks = innerBlocks(CARRY_PASS);
  return (Quad){index / lengthOf(CARRY_PASS), index % blocks, index % lengthOf(CARRY_PASS) / blocks};
}

// The index of the quad whose carry goes into this one. Since 2^EXPONENT = 1, the last precedes the first.
FN uint indexBefore(Quad quad) {
  if (quad.pair > 0) return quadIndex(quad) - lengthOf(CARRY_PASS);
  return quadIndex(quadOfWord((firstWordOf(quad) + WORDS - 4) % WORDS));
}

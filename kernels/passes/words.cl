// The kernels on residues held as words: to and from plain bits, sums, and the test for zero.

#include "words/stored.cl"

FN uint firstBitOf(uint word, uint exponent) { return ((ulong)word * exponent + WORDS - 1) / WORDS; }
FN FirstWord firstWordOfQuad(Weights weights, Quad quad) {
  const uint sum = firstWordOf(weights, quad.pair, quad.block).fraction + relativeWord(weights, quad.r, 0).fraction;
  return (FirstWord){weights, min(sum, sum - WORDS)};
}

// With the carry into it absorbed.
FN void readSettledQuad(global const Word* residue, Quad quad, Word* words, Weights weights, global uint* control) {
  const Carry carry = readQuad(residue, quad, words, control);
  absorb(words, carry, 0, firstWordOfQuad(weights, quad), 0);
}
FN void writeBalancedQuad(global Word* residue, uint index, Word* words, Weights weights) {
  const Carry carry = balance(words, 0, 0, 4, firstWordOfQuad(weights, quadAt(index)), 0);
  writeQuad(residue, index, words, carry);
}

FN ulong bitField(global const ulong* limbs, uint first, uint count) {
  const uint shift = first % 64;
  const ulong above = shift + count > 64 ? limbs[first / 64 + 1] << (64 - shift) : 0;
  return (limbs[first / 64] >> shift | above) & ((1ul << count) - 1);
}

KERNEL(SMALL_GROUP) unpack(global Word* residue, global const ulong* limbs, Weights weights, uint exponent) {
  const uint index = get_global_id(0);
  if (index >= WORDS / 4) return;
  const uint first = wordIndexOf(quadAt(index));
  Word words[4];
  UNROLL for (uint q = 0; q < 4; ++q) {
    const uint start = firstBitOf(first + q, exponent);
    words[q] = bitField(limbs, start, firstBitOf(first + q + 1, exponent) - start);
  }
  writeBalancedQuad(residue, index, words, weights);
}

// Writes `count` limbs from `firstLimb` on, cyclically, of the positive words, then the same of the negative ones.
// The residue is the difference, so no borrow has to travel on the device.
KERNEL(SMALL_GROUP)
pack(global ulong* limbs, global const Word* residue, Weights weights, global uint* control, uint exponent,
     uint firstLimb, uint count) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const ulong start = (ulong)((firstLimb + index) % ((exponent - 1) / 64 + 1)) * 64;
  ulong positive = 0, negative = 0;
  for (uint first = start * WORDS / exponent / 4 * 4; first < WORDS && firstBitOf(first, exponent) < start + 64;
       first += 4) {
    Word words[4];
    readSettledQuad(residue, quadOfWord(first), words, weights, control);
    UNROLL for (uint q = 0; q < 4; ++q) {
      const ulong size = abs(words[q]);
      const uint firstBit = firstBitOf(first + q, exponent);
      const long shift = (long)firstBit - (long)start;
      const ulong bits = shift >= 64 || shift <= -64 ? 0 : shift >= 0 ? size << shift : size >> -shift;
      positive |= words[q] > 0 ? bits : 0;
      negative |= words[q] < 0 ? bits : 0;
      if (size >> (firstBitOf(first + q + 1, exponent) - firstBit)) reportOverflow(control);
    }
  }
  limbs[index] = positive;
  limbs[count + index] = negative;
}

KERNEL(SMALL_GROUP)
addWords(global Word* out, global const Word* x, global const Word* y, Weights weights, global uint* control,
         uint subtracts) {
  const uint index = get_global_id(0);
  if (index >= WORDS / 4) return;
  Word words[4], others[4];
  readSettledQuad(x, quadAt(index), words, weights, control);
  readSettledQuad(y, quadAt(index), others, weights, control);
  UNROLL for (uint q = 0; q < 4; ++q) words[q] += subtracts ? -others[q] : others[q];
  writeBalancedQuad(out, index, words, weights);
}

// Balanced words are too small to add up to 2^p - 1, so zero has one form.
KERNEL(SMALL_GROUP) flagNonZero(global const Word* residue, Weights weights, global uint* control, uint flag) {
  const uint index = get_global_id(0);
  if (index >= WORDS / 4) return;
  Word words[4];
  readSettledQuad(residue, quadAt(index), words, weights, control);
  if (words[0] | words[1] | words[2] | words[3]) control[NON_ZERO + flag] = 1;
}

// The kernels on residues held as words: to and from plain bits, sums, and the test for zero.

#include "words/control.cl"

#define LIMBS ((uint)(((ulong)EXPONENT + 63) / 64))

FN void readSettledQuad(global const Word* residue, Quad quad, Word* words) {
  const Carry carry = readQuad(residue, quad, words);
  absorb(words, carry, fractionOf(firstWordOf(quad)), 0);
}

FN ulong bitField(global const ulong* limbs, uint first, uint count) {
  const uint shift = first % 64;
  const ulong above = shift + count > 64 ? limbs[first / 64 + 1] << (64 - shift) : 0;
  return (limbs[first / 64] >> shift | above) & ((1ul << count) - 1);
}

KERNEL(SMALL_GROUP) unpack(global Word* residue, global const ulong* limbs) {
  const uint index = get_global_id(0);
  if (index >= WORDS / 4) return;
  const uint first = firstWordOf(quadAt(index));
  Word words[4];
  UNROLL for (uint q = 0; q < 4; ++q) {
    words[q] = bitField(limbs, firstBitOf(first + q), firstBitOf(first + q + 1) - firstBitOf(first + q));
  }
  const Carry carry = balance(words, 0, 4, fractionOf(first), 0);
  writeQuad(residue, index, words, carry);
}

// Writes `count` limbs from `firstLimb` on, cyclically, of the positive words, then the same of the negative ones.
// The residue is the difference, so no borrow has to travel on the device.
KERNEL(SMALL_GROUP)
pack(global ulong* limbs, global const Word* residue, global uint* control, uint firstLimb, uint count) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const ulong start = (ulong)((firstLimb + index) % LIMBS) * 64;
  ulong positive = 0, negative = 0;
  for (uint first = wordOfBit(start) / 4 * 4; first < WORDS && firstBitOf(first) < start + 64; first += 4) {
    Word words[4];
    readSettledQuad(residue, quadOfWord(first), words);
    UNROLL for (uint q = 0; q < 4; ++q) {
      const ulong size = abs(words[q]);
      const long shift = (long)firstBitOf(first + q) - (long)start;
      const ulong bits = shift >= 64 || shift <= -64 ? 0 : shift >= 0 ? size << shift : size >> -shift;
      positive |= words[q] > 0 ? bits : 0;
      negative |= words[q] < 0 ? bits : 0;
      if (size >> (firstBitOf(first + q + 1) - firstBitOf(first + q))) reportOverflow(control);
    }
  }
  limbs[index] = positive;
  limbs[count + index] = negative;
}

KERNEL(SMALL_GROUP) addWords(global Word* out, global const Word* x, global const Word* y, uint subtracts) {
  const uint index = get_global_id(0);
  if (index >= WORDS / 4) return;
  const Quad quad = quadAt(index);
  Word words[4], others[4];
  readSettledQuad(x, quad, words);
  readSettledQuad(y, quad, others);
  UNROLL for (uint q = 0; q < 4; ++q) words[q] += subtracts ? -others[q] : others[q];
  const Carry carry = balance(words, 0, 4, fractionOf(firstWordOf(quad)), 0);
  writeQuad(out, index, words, carry);
}

// Balanced words are too small to add up to 2^EXPONENT - 1, so zero has one form.
KERNEL(SMALL_GROUP) flagNonZero(global uint* control, global const Word* residue, uint flag) {
  const uint index = get_global_id(0);
  if (index >= WORDS / 4) return;
  Word words[4];
  readSettledQuad(residue, quadAt(index), words);
  if (words[0] | words[1] | words[2] | words[3]) control[NON_ZERO + flag] = 1;
}

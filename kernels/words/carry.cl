// The carry chain, for every field, and residues held as words. A quad is first carried by itself. The carry out of
// the quad before it then runs through its first few words, and what is left of that is small enough to stay.
#pragma once

#include "words/coefficient.cl"
#include "words/digits.cl"

// CARRY_BITS is what a carry between quads needs. A chain that watches for errors keeps the bits beyond, to see them.
#if CARRY_BITS == 32
typedef int Carry;
#else
typedef long Carry;
#endif
#if CARRY_BITS == 32 && !WATCH
typedef int RunningCarry;
#else
typedef long RunningCarry;
#endif

FN Word lowWord(long x, uint bits) {
  return sizeof(Word) == 4 ? signedLowBits((int)x, bits) : (long)((ulong)x << (64 - bits)) >> (64 - bits);
}

// The balanced word of c + *carry; the rest goes to *carry.
FN Word takeWord(Coefficient c, uint bits, RunningCarry* carry) {
  const long sum = c.low + *carry;
  const Word word = lowWord(sum, bits);
  *carry = (RunningCarry)(sum >> bits) + (word < 0) + (RunningCarry)((ulong)c.high << (COEFFICIENT_SPLIT - bits));
  return word;
}

// Adds a carry to a quad whose first word is `distance` after one with the given fraction, balances `count` words
// and returns the carry out of them.
FN Carry balance(Word* words, Carry carry, uint count, uint fraction, uint distance) {
  UNROLL for (uint q = 0; q < count; ++q) {
    const uint bits = bitsAt(fraction, distance + q);
    const Carry sum = words[q] + carry;
    words[q] = lowWord(sum, bits);
    carry = (sum - words[q]) >> bits;
  }
  return carry;
}
FN void absorb(Word* words, Carry carry, uint fraction, uint distance) {
  const Carry rest = balance(words, carry, CARRY_DEPTH, fraction, distance);
  words[CARRY_DEPTH] += rest;
}

// A residue as words: all its quads, then the carry out of each, not yet absorbed.
FN void writeQuad(global Word* residue, uint index, const Word* words, long carry) {
  UNROLL for (uint q = 0; q < 4; ++q) residue[4 * index + q] = words[q];
  ((global long*)(residue + WORDS))[index] = carry;
}
// Returns the carry into the quad.
FN Carry readQuad(global const Word* residue, Quad quad, Word* words) {
  UNROLL for (uint q = 0; q < 4; ++q) words[q] = residue[4 * quadIndex(quad) + q];
  return ((global const long*)(residue + WORDS))[indexBefore(quad)];
}

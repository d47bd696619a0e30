// The carry chain, for every field. A quad is first carried by itself. The carry out of the quad before it then runs
// through its first few words, and what is left of that is small enough to stay.
#pragma once

#include "words/coefficient.cl"
#include "words/weights.cl"

#if CARRY_BITS == 32
typedef int Carry;
#else
typedef long Carry;
#endif

// The balanced word of c + *carry; the rest goes to *carry.
FN Word takeWord(Coefficient c, uint bits, Carry* carry) {
  ASSUME(bits < 32);
  const long sum = c.value + *carry;
  const Word word = signedLowBits((int)sum, bits);
  *carry = (Carry)(sum >> bits) + (word < 0);
  return word;
}

// Adds a carry to word `from` of the quad at output r, balances `count` words and returns the carry out of them.
FN Carry balance(Word* words, Carry carry, uint from, uint count, FirstWord first, uint r) {
  UNROLL for (uint q = from; q < from + count; ++q) {
    const uint bits = bitsAt(first, r, q);
    const Carry sum = words[q] + carry;
    words[q] = signedLowBits((int)sum, bits);
    carry = (sum - words[q]) >> bits;
  }
  return carry;
}
FN void absorb(Word* words, Carry carry, uint from, FirstWord first, uint r) {
  const Carry rest = balance(words, carry, from, CARRY_DEPTH, first, r);
  words[from + CARRY_DEPTH] += rest;
}

// Carrying keeps the value of a quad, and so its remainder modulo 3, which any one flipped bit changes. This is
// congruent to its argument, and small enough for the sum over an inner butterfly to fit an int.
FN uint smallModuloThree(long x) { return ((uint)x & 0xffff) + ((uint)x >> 16) + (int)(x >> 32); }

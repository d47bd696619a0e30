// Integers modulo 2^31 - 1, as the narrow part of a Real. Values lie in [0, 2^31 - 1], so zero has two forms.

#define M31 0x7fffffffu

FN uint reduce31(uint a) { return min(a, a - M31); }
FN uint narrowAdd(uint a, uint b) { return reduce31(a + b); }
FN uint narrowSub(uint a, uint b) { return min(a - b, a - b + M31); }
FN uint narrowNeg(uint a) { return M31 - a; }
FN uint narrowRelax(uint a) { return a; }

// Products are doubled, which puts the bits that wrap round into the upper word.
FN ulong twiceProduct(uint a, uint b, ulong addend) { return mulAddWideUnsigned(a, 2 * b, addend); }
FN uint fromOneProduct(ulong twice) { return narrowAdd((uint)(twice >> 32), (uint)twice >> 1); }
FN uint fromTwoProducts(ulong twice) { return narrowAdd(reduce31((uint)(twice >> 32)), (uint)twice >> 1); }

FN uint narrowMul(uint a, uint b) { return fromOneProduct(twiceProduct(a, b, 0)); }
FN uint narrowMulAdd(uint a, uint b, uint c) { return fromOneProduct(twiceProduct(a, b, 2 * c)); }
FN uint narrowMulSum(uint a, uint b, uint c, uint d) {
  return fromTwoProducts(twiceProduct(a, b, twiceProduct(c, d, 0)));
}
FN uint narrowMulDiff(uint a, uint b, uint c, uint d) { return narrowMulSum(a, b, c, narrowNeg(d)); }

FN uint rotate31(uint a, uint bits) { return ((a << bits) & M31) | (a >> (31 - bits)); }
FN uint narrowSumOverRootTwo(uint a, uint b) { return rotate31(narrowAdd(a, b), 15); }
FN uint narrowDiffOverRootTwo(uint a, uint b) { return rotate31(narrowSub(a, b), 15); }
FN uint narrowPick(uint ifFloat, uint ifExact) { return ifExact; }

// For |a| < 2^61.
FN uint modulo31(long a) {
  const uint high = (uint)(a >> 31);
  return narrowAdd((uint)a & M31, min(high, high + M31));
}

// A weight is a power of two, held as its exponent.
FN uint narrowJoinWeights(uint a, uint b, int shift) {
  const uint sum = a + b + shift;
  return min(min(sum, sum - 31), sum + 31);
}
FN uint narrowWeigh(Word word, uint weight) { return rotate31(modulo31(word), weight); }

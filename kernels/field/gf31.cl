// Integers modulo M31 = 2^31 - 1, as one part of a Real. Values lie in [-M31, M31], whatever their size. A sum reduces
// its terms rather than itself, so one that goes into a product is never reduced.

#define M31 0x7fffffff
#define gf31FromBits as_int

FN int nonNegative31(int a) { return min((uint)a, (uint)a + M31); }
FN int gf31Add(int a, int b) { return (uint)nonNegative31(a) + nonNegative31(b) - opaque(M31); }
FN int gf31Sub(int a, int b) { return nonNegative31(a) - nonNegative31(b); }
FN int gf31Neg(int a) { return -a; }
FN int gf31Relax(int a) { return a; }

// The value below 2^30 in magnitude, which can be doubled.
FN int gf31Centred(int a) {
  const uint n = nonNegative31(a);
  return (int)(2 * (n + (n >> 30))) >> 1;
}

// Products are doubled, which puts the bits that wrap round into the upper word. That must lie in [-M31, 0]; a multiple
// of the modulus brings it there from one product, and a reduction from two.
FN int fromTwice(int upper, uint lower) { return upper + (int)(lower >> 1); }

FN int gf31Mul(int a, int b) {
  const ulong twice = mulAddWide(a, 2 * gf31Centred(b), -((long)M31 << 31));
  return fromTwice(twice >> 32, twice);
}
FN int gf31MulAdd(int a, int b, int c) { return gf31Add(gf31Mul(a, b), c); }
FN int gf31MulSum(int a, int b, int c, int d) {
  const ulong twice = mulAddWide(a, 2 * b, mulWide(c, 2 * d));
  const uint upper = twice >> 32;
  return fromTwice(max(upper, upper - M31), twice);
}
FN int gf31MulDiff(int a, int b, int c, int d) { return gf31MulSum(a, b, c, -d); }

FN int rotate31(int a, uint bits) { return fromTwice(a >> (31 - bits), (uint)a << bits << 1); }

// 1 / sqrt(2) is 2^15.
FN int gf31SumOverRootTwo(int a, int b) { return rotate31(gf31Add(a, b), 15); }
FN int gf31DiffOverRootTwo(int a, int b) { return rotate31(gf31Sub(a, b), 15); }
FN int gf31Pick(int ifFloat, int ifExact) { return ifExact; }

// For |a| < 2^61.
FN int modulo31(long a) { return gf31Add((int)a & M31, a >> 31); }

// A weight is a power of two, held as its exponent, from 0 to 31. In tables the inverse has no 31 and the weight no 0.
FN int gf31JoinWeights(int a, int b, int shift) {
  const uint sum = a + b + shift;
  return min(sum, sum - 31);
}
FN int gf31Weigh(Word word, int weight) { return rotate31(sizeof(Word) == 4 ? word : modulo31(word), weight); }

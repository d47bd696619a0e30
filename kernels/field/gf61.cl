// Integers modulo 2^61 - 1, as one part of a Real. Values are signed and sums are left unreduced: one of
// "size" n is at most n * (2^60 + 2^32). Products come from 32-bit halves, with no 128-bit type and no carry flags.

#define M61 0x1fffffffffffffffL
#define gf61FromBits as_long

FN long gf61Add(long a, long b) { return a + b; }
FN long gf61Sub(long a, long b) { return a - b; }
FN long gf61Neg(long a) { return -a; }

// Takes a value plus FOLD_BIAS, which makes any size up to 6 positive, and gives that value in size 1.
#define FOLD_BIAS (3 * (ulong)M61 + (1ul << 60))
FN long fold61(ulong biased) { return (biased & M61) + (biased >> 61) - (1ul << 60); }
FN long gf61Relax(long a) { return fold61(a + FOLD_BIAS); }
FN long gf61Centred(long a) { return a; }

// The value low + middle * 2^30. The sums wrap, and the multiples of the modulus that they start from centre them.
typedef struct {
  ulong low, middle;
} Sum61;

// A first factor, as low + high * 2^30.
typedef struct {
  int low, high;
} Split61;

FN Split61 split61(long a) {
  return (Split61){((int)a & 0x3fffffff) + ((int)(a >> 32) >> 29), (int)(a >> 30) & 0x7fffffff};
}
FN Split61 negated61(Split61 a) { return (Split61){0x3fffffff - a.low, 0x7fffffff - a.high}; }

// Splitting b at bit 31 makes the top product wrap round to weight 1.
FN Sum61 accumulate61(Sum61 sum, Split61 a, long b) {
  const int b0 = (int)b & 0x7fffffff, b1 = (int)(b >> 31);
  sum.low = mulAddWide(a.low, b0, mulAddWide(a.high, b1, sum.low));
  sum.middle = mulAddWide(a.low, 2 * b1, mulAddWide(a.high, b0, sum.middle));
  return sum;
}

FN long reduce61(Sum61 sum) {
  return fold61(mulAddWide((int)(sum.middle >> 32), 2, mulAddWideUnsigned((uint)sum.middle, 1 << 30, sum.low)));
}

FN long twoProducts61(Split61 a, long b, Split61 c, long d) {
  return reduce61(accumulate61(accumulate61((Sum61){FOLD_BIAS - 2 * M61, -2 * M61}, a, b), c, d));
}

FN long gf61MulAdd(long a, long b, long c) {
  return reduce61(accumulate61((Sum61){c + FOLD_BIAS - M61, 0}, split61(a), b));
}
FN long gf61Mul(long a, long b) { return gf61MulAdd(a, b, 0); }
FN long gf61MulSum(long a, long b, long c, long d) { return twoProducts61(split61(a), b, split61(c), d); }
FN long gf61MulDiff(long a, long b, long c, long d) { return twoProducts61(split61(a), b, negated61(split61(c)), d); }

// Times 2^30, which is 1 / sqrt(2). The result is within size 1 of 2^60.
FN long rotate61(long a) { return (a >> 31) + (long)((ulong)((uint)a & 0x7fffffff) << 30); }
FN long gf61SumOverRootTwo(long a, long b) { return rotate61(a) + rotate61(b) - M61; }
FN long gf61DiffOverRootTwo(long a, long b) { return rotate61(a) - rotate61(b); }
FN long gf61Pick(long ifFloat, long ifExact) { return ifExact; }

// A weight is a power of two, held as its exponent, from 0 to 61. In tables the inverse has no 61 and the weight no 0.
FN long gf61JoinWeights(long a, long b, int shift) {
  const uint sum = (uint)a + (uint)b + shift;
  return min(sum, sum - 61);
}
FN long gf61Weigh(long a, long weight) {
  return gf61Relax((a >> (61 - (uint)weight)) + (long)(((ulong)a << (uint)weight) & M61));
}

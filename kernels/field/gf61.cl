// Integers modulo 2^61 - 1, as the wide part of a Real. Values are signed and sums are left unreduced: one of
// "size" n is at most n * (2^60 + 8). Products come from 32-bit halves, with no 128-bit type and no carry flags.

#define M61 0x1fffffffffffffffL

FN long wideAdd(long a, long b) { return a + b; }
FN long wideSub(long a, long b) { return a - b; }
FN long wideNeg(long a) { return -a; }

FN long wideRelax(long a) {
  const int top = ((int)(a >> 32) + (1 << 28)) >> 29;
  return upsample((int)(a >> 32) - (int)((uint)top << 29), (uint)a) + top;
}

// The value low + middle * 2^30. The sums wrap, and the caller's starting values centre them.
typedef struct {
  ulong low, middle;
} Sum61;

// Splitting a at bit 30 and b at bit 31 makes the top product wrap round to weight 1.
FN Sum61 accumulate61(Sum61 sum, long a, long b, int sign) {
  const int a0 = sign * (((int)a & 0x3fffffff) + (int)(a >> 61)), a1 = sign * ((int)(a >> 30) & 0x7fffffff);
  const int b0 = (int)b & 0x7fffffff, b1 = (int)(b >> 31);
  sum.low = sum.low + (long)a0 * b0 + (long)a1 * b1;
  sum.middle = sum.middle + (long)a0 * (2 * b1) + (long)a1 * b0;
  return sum;
}

FN long timesTwoTo30(long a) { return (a >> 31) + (long)((ulong)((uint)a & 0x7fffffff) * (1u << 30)); }
FN long reduce61(Sum61 sum) { return wideRelax(sum.low + timesTwoTo30(sum.middle)); }

FN long wideMulAdd(long a, long b, long c) { return reduce61(accumulate61((Sum61){c, 0}, a, b, 1)); }
FN long wideMul(long a, long b) { return wideMulAdd(a, b, 0); }
FN long wideMulSum(long a, long b, long c, long d) {
  return reduce61(accumulate61(accumulate61((Sum61){-M61, -2 * M61}, a, b, 1), c, d, 1));
}
FN long wideMulDiff(long a, long b, long c, long d) {
  return reduce61(accumulate61(accumulate61((Sum61){0, 0}, a, b, 1), c, d, -1));
}
FN long wideOverRootTwo(long a) { return timesTwoTo30(a); }
FN long widePick(long ifFloat, long ifExact) { return ifExact; }

// A weight is a power of two, held as its exponent.
FN long wideJoinWeights(long a, long b, int shift) {
  const uint sum = (uint)a + (uint)b + shift;
  return min(min(sum, sum - 61), sum + 61);
}
FN long wideWeigh(long a, long weight) {
  return wideRelax((a >> (61 - (uint)weight)) + (long)(((ulong)a << (uint)weight) & M61));
}

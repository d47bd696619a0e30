// From a weighted output of the inverse transform to the exact integer that it stands for.
#pragma once

#include "field/real.cl"

// The integer low + high * 2^COEFFICIENT_SPLIT, and how near it came to being wrong: 0.5 is an error. For floating
// point that is the round-off; for exact fields alone, the magnitude over their modulus.
typedef struct {
  long low, high;
  float risk;
} Coefficient;

#if WIDE == FP64
// Adding this rounds to an integer, which the low bits then hold.
#define ROUNDER 0x1.8p52

FN Coefficient rounded(double x, double factor) {
  const double sum = fma(x, factor, ROUNDER), error = fma(x, factor, ROUNDER - sum);
  // The upper word of a double, read as a float, has the same order; riskOf makes it a number again.
  return (Coefficient){upsample(upperWord(sum) - upperWord(ROUNDER), (uint)as_long(sum)), 0,
                       fabs(as_float(upperWord(error)))};
}
FN float riskOf(float worst) { return as_double((long)as_int(worst) << 32); }
#else
FN float riskOf(float worst) { return worst; }
#endif

#define COEFFICIENT_SPLIT (WIDE == FP64 ? 47 : 61)

// A pair of fields gives a remainder modulo one prime, and from the other part the quotient.
FN Coefficient coefficientOf(Real x, Real inverseWeight) {
#if WIDE == FP64 && NARROW == NONE
  return rounded(WIDE_OF(x), WIDE_OF(inverseWeight));
#elif WIDE == FP64
  const int remainder = rotate31(NARROW_OF(x), NARROW_OF(inverseWeight));
  const Coefficient quotient = rounded(fma(WIDE_OF(x), WIDE_OF(inverseWeight), -(double)remainder), 1.0 / M31);
  return (Coefficient){((quotient.low & 0xffff) << 31) + remainder - quotient.low, quotient.low >> 16, quotient.risk};
#else
  const long remainder = wideWeigh(WIDE_OF(x), WIDE_OF(inverseWeight));
#if NARROW == NONE
  return (Coefficient){remainder, 0, fabs((float)(int)(remainder >> 32)) * 0x1p-29f};
#elif NARROW == FP32
  const float estimate = fma(NARROW_OF(x), NARROW_OF(inverseWeight) * 0x1p-61f, (int)(remainder >> 32) * -0x1p-29f);
  const int quotient = convert_int_rte(estimate);
  return (Coefficient){remainder - quotient, quotient, fabs(estimate - quotient)};
#else
  // The inverse of 2^61 - 1 modulo 2^31 - 1 is -2.
  const uint difference = narrowSub(modulo31(remainder), rotate31(NARROW_OF(x), NARROW_OF(inverseWeight)));
  const uint twice = narrowAdd(difference, difference);
  const int quotient = twice > M31 / 2 ? twice - M31 : twice;
  return (Coefficient){remainder - quotient, quotient, fabs((float)quotient) * 0x1p-31f};
#endif
#endif
}

// From a weighted output of the inverse transform to the exact integer that it stands for.
#pragma once

#include "field/real.cl"

// The integer low + high * 2^COEFFICIENT_SPLIT, and how near it came to being wrong: 0.5 is an error. For floating
// point that is the round-off; for exact fields alone, the magnitude over their modulus.
typedef struct {
  long low, high;
  float risk;
} Coefficient;

#if MAIN == FP64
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
// The same in single precision. From 2^22 on the fraction is lost, which counts as an error too.
FN Coefficient rounded(float x, float factor) {
  const float sum = fma(x, factor, 0x1.8p23f), error = fma(x, factor, 0x1.8p23f - sum);
  return (Coefficient){(int)(as_uint(sum) - as_uint(0x1.8p23f)), 0, fmax(fabs(error), fabs(x * factor) * 0x1p-23f)};
}
FN float riskOf(float worst) { return worst; }
#endif

#define COEFFICIENT_SPLIT (MAIN == FP64 ? 47 : 61)

// A pair of fields gives a remainder modulo one prime, and from the other part the quotient.
FN Coefficient coefficientOf(Real x, Real inverseWeight) {
#if FUSED
  return rounded(MAIN_OF(x), MAIN_OF(inverseWeight));
#elif MAIN == FP64
  const int remainder = rotate31(SECOND_OF(x), SECOND_OF(inverseWeight));
  const Coefficient quotient = rounded(fma(MAIN_OF(x), MAIN_OF(inverseWeight), -(double)remainder), 1.0 / M31);
  return (Coefficient){((quotient.low & 0xffff) << 31) + remainder - quotient.low, quotient.low >> 16, quotient.risk};
#elif MAIN == GF31
  const int remainder = rotate31(MAIN_OF(x), MAIN_OF(inverseWeight));
  const Coefficient quotient = rounded(fma(SECOND_OF(x), SECOND_OF(inverseWeight), -(float)remainder), 1.0f / M31);
  return (Coefficient){mulAddWide(quotient.low, M31, remainder), 0, quotient.risk};
#else
  const long remainder = gf61Weigh(MAIN_OF(x), MAIN_OF(inverseWeight));
#if SECOND == NONE
  return (Coefficient){remainder, 0, fabs((float)(int)(remainder >> 32)) * 0x1p-29f};
#elif SECOND == FP32
  const float multiple = fma(SECOND_OF(x), SECOND_OF(inverseWeight), (int)(remainder >> 32) * -0x1p32f);
  const Coefficient quotient = rounded(multiple, 0x1p-61f);
  return (Coefficient){remainder - quotient.low, quotient.low, quotient.risk};
#else
  // The inverse of 2^61 - 1 modulo 2^31 - 1 is -2.
  const int difference = gf31Sub(modulo31(remainder), rotate31(SECOND_OF(x), SECOND_OF(inverseWeight)));
  const int quotient = gf31Centred(gf31Add(difference, difference));
  return (Coefficient){remainder - quotient, quotient, fabs((float)quotient) * 0x1p-31f};
#endif
#endif
}

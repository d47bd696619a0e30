// The numbers that a transform's complex points are made of: a wide part of 8 bytes, and for a pair of fields a narrow
// part of 4 bytes that goes through the same steps beside it.
//
// A part may leave sums unreduced. Its products, weighed words and relaxed values have size 1, a quotient by the root
// of two has size 2, and sizes add up under sums and differences. No value may pass size 6. The second factor of a
// product, and the addend of mulAdd, have size 1.
#pragma once

#include "device/device.cl"

#define NONE 0
#define FP64 1
#define GF61 2
#define GF31 3
#define FP32 4

// Whether a twiddle costs least when merged into the multiply-adds of a butterfly.
#define FUSED (WIDE == FP64 && NARROW == NONE)

// One digit of a residue.
#if NARROW == NONE
typedef int Word;
#else
typedef long Word;
#endif

#if WIDE == FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double wideReal;
#define wideFromBits as_double
#define wideROOT_HALF M_SQRT1_2
FN int upperWord(double a) { return as_long(a) >> 32; }
FN double wideShifted(double a, int by) { return as_double(upsample(upperWord(a) + by * (1 << 20), (uint)as_long(a))); }
#define PART(name) wide##name
#include "field/float.cl"
#undef PART
#else
typedef long wideReal;
#define wideFromBits as_long
#include "field/gf61.cl"
#endif

#if NARROW == FP32
typedef float narrowReal;
#define narrowFromBits as_float
#define narrowROOT_HALF M_SQRT1_2_F
FN float narrowShifted(float a, int by) { return as_float(as_int(a) + by * (1 << 23)); }
#define PART(name) narrow##name
#include "field/float.cl"
#undef PART
#elif NARROW == GF31
typedef uint narrowReal;
#define narrowFromBits as_uint
#include "field/gf31.cl"
#endif

// Vectors rather than structs, which some compilers are slow to take apart or leave in memory.
#if NARROW == NONE
typedef wideReal Real;
#define ON_PARTS(operation, wideArguments, narrowArguments) wide##operation wideArguments
#define WIDE_OF(a) (a)
#else
typedef ulong2 Real;
#define ON_PARTS(operation, wideArguments, narrowArguments) \
  (Real)(as_ulong(wide##operation wideArguments), as_uint(narrow##operation narrowArguments))
#define WIDE_OF(a) wideFromBits((a).x)
#define NARROW_OF(a) narrowFromBits((uint)(a).y)
#endif

#define ON_1(operation, a) ON_PARTS(operation, (WIDE_OF(a)), (NARROW_OF(a)))
#define ON_2(operation, a, b) ON_PARTS(operation, (WIDE_OF(a), WIDE_OF(b)), (NARROW_OF(a), NARROW_OF(b)))
#define ON_3(operation, a, b, c) \
  ON_PARTS(operation, (WIDE_OF(a), WIDE_OF(b), WIDE_OF(c)), (NARROW_OF(a), NARROW_OF(b), NARROW_OF(c)))
#define ON_4(operation, a, b, c, d)                                     \
  ON_PARTS(operation, (WIDE_OF(a), WIDE_OF(b), WIDE_OF(c), WIDE_OF(d)), \
           (NARROW_OF(a), NARROW_OF(b), NARROW_OF(c), NARROW_OF(d)))

FN Real realAdd(Real a, Real b) { return ON_2(Add, a, b); }
FN Real realSub(Real a, Real b) { return ON_2(Sub, a, b); }
FN Real realNeg(Real a) { return ON_1(Neg, a); }
FN Real realNegIf(Real a, bool condition) {
#if FUSED
  return as_double(upsample(upperWord(a) ^ (int)((uint)condition << 31), (uint)as_long(a)));
#else
  return condition ? realNeg(a) : a;
#endif
}
FN Real realRelax(Real a) { return ON_1(Relax, a); }
FN Real realMul(Real a, Real b) { return ON_2(Mul, a, b); }
FN Real realMulAdd(Real a, Real b, Real c) { return ON_3(MulAdd, a, b, c); }               // ab + c
FN Real realMulSum(Real a, Real b, Real c, Real d) { return ON_4(MulSum, a, b, c, d); }    // ab + cd
FN Real realMulDiff(Real a, Real b, Real c, Real d) { return ON_4(MulDiff, a, b, c, d); }  // ab - cd
FN Real realSumOverRootTwo(Real a, Real b) { return ON_2(SumOverRootTwo, a, b); }
FN Real realDiffOverRootTwo(Real a, Real b) { return ON_2(DiffOverRootTwo, a, b); }
// Floating-point parts from the first argument, exact parts from the second.
FN Real realPick(Real ifFloat, Real ifExact) { return ON_2(Pick, ifFloat, ifExact); }

// Weights have a form of their own in each part. This is a * b * 2^shift, for a shift of -1, 0 or 1.
FN Real joinWeights(Real a, Real b, int shift) {
  return ON_PARTS(JoinWeights, (WIDE_OF(a), WIDE_OF(b), shift), (NARROW_OF(a), NARROW_OF(b), shift));
}
FN Real weigh(Word word, Real weight) { return ON_PARTS(Weigh, (word, WIDE_OF(weight)), (word, NARROW_OF(weight))); }

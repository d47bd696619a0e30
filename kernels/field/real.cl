// The numbers that a transform's complex points are made of: a main part, and for a pair of fields a second part of 4
// bytes that goes through the same steps beside it.
//
// A part may leave sums unreduced. Its products, weighed words and relaxed values have size 1, a quotient by the root
// of two has size 2, and sizes add up under sums and differences. No value may pass size 6. The second factor of a
// product, and the addend of mulAdd, have size 1. In a sum of two products the second factors must also be centred, as
// the values in tables are.
#pragma once

#include "device/device.cl"

#define NONE 0
#define FP64 1
#define GF61 2
#define GF31 3
#define FP32 4

// Whether a twiddle costs least when merged into the multiply-adds of a butterfly.
#define FUSED (MAIN == FP64 && SECOND == NONE)
#define REAL_BYTES (SECOND == NONE || MAIN == GF31 ? 8 : 12)

// One digit of a residue.
#if REAL_BYTES == 8
typedef int Word;
#else
typedef long Word;
#endif

#if MAIN == FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double fp64Real;
#define fp64FromBits as_double
#define fp64ROOT_HALF M_SQRT1_2
FN int upperWord(double a) { return as_long(a) >> 32; }
FN double fp64Shifted(double a, int by) { return as_double(upsample(upperWord(a) + by * (1 << 20), (uint)as_long(a))); }
#define PART(name) fp64##name
#include "field/float.cl"
#undef PART
#define IN_MAIN(name) fp64##name
#elif MAIN == GF61
#include "field/gf61.cl"
#define IN_MAIN(name) gf61##name
#else
#include "field/gf31.cl"
#define IN_MAIN(name) gf31##name
#endif

#if SECOND == FP32
typedef float fp32Real;
#define fp32FromBits as_float
#define fp32ROOT_HALF M_SQRT1_2_F
FN float fp32Shifted(float a, int by) { return as_float(as_int(a) + by * (1 << 23)); }
#define PART(name) fp32##name
#include "field/float.cl"
#undef PART
#define IN_SECOND(name) fp32##name
#elif SECOND == GF31
#include "field/gf31.cl"
#define IN_SECOND(name) gf31##name
#endif

// Vectors rather than structs, which some compilers are slow to take apart or leave in memory.
#if FUSED
typedef double Real;
#define AS_REAL as_double
#elif SECOND == NONE
typedef long Real;
#define AS_REAL as_long
#elif REAL_BYTES == 8
typedef uint2 Real;
#define AS_REAL as_uint2
#define MAIN_BITS as_uint
#else
typedef ulong2 Real;
#define MAIN_BITS as_ulong
#endif

#if SECOND == NONE
#define ON_PARTS(operation, mainArguments, secondArguments) IN_MAIN(operation) mainArguments
#define MAIN_OF(a) (a)
#else
#define ON_PARTS(operation, mainArguments, secondArguments) \
  (Real)(MAIN_BITS(IN_MAIN(operation) mainArguments), as_uint(IN_SECOND(operation) secondArguments))
#define MAIN_OF(a) IN_MAIN(FromBits)((a).x)
#define SECOND_OF(a) IN_SECOND(FromBits)((uint)(a).y)
#endif

#define ON_1(operation, a) ON_PARTS(operation, (MAIN_OF(a)), (SECOND_OF(a)))
#define ON_2(operation, a, b) ON_PARTS(operation, (MAIN_OF(a), MAIN_OF(b)), (SECOND_OF(a), SECOND_OF(b)))
#define ON_3(operation, a, b, c) \
  ON_PARTS(operation, (MAIN_OF(a), MAIN_OF(b), MAIN_OF(c)), (SECOND_OF(a), SECOND_OF(b), SECOND_OF(c)))
#define ON_4(operation, a, b, c, d)                                     \
  ON_PARTS(operation, (MAIN_OF(a), MAIN_OF(b), MAIN_OF(c), MAIN_OF(d)), \
           (SECOND_OF(a), SECOND_OF(b), SECOND_OF(c), SECOND_OF(d)))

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
FN Real realCentred(Real a) { return ON_1(Centred, a); }
FN Real realMul(Real a, Real b) { return ON_2(Mul, a, b); }
FN Real realMulAdd(Real a, Real b, Real c) { return ON_3(MulAdd, a, b, c); }               // ab + c
FN Real realMulSum(Real a, Real b, Real c, Real d) { return ON_4(MulSum, a, b, c, d); }    // ab + cd
FN Real realMulDiff(Real a, Real b, Real c, Real d) { return ON_4(MulDiff, a, b, c, d); }  // ab - cd
FN Real realSumOverRootTwo(Real a, Real b) { return ON_2(SumOverRootTwo, a, b); }
FN Real realDiffOverRootTwo(Real a, Real b) { return ON_2(DiffOverRootTwo, a, b); }
// Floating-point parts from the first argument, exact parts from the second.
FN Real realPick(Real ifFloat, Real ifExact) { return ON_2(Pick, ifFloat, ifExact); }

// Weights have a form of their own in each part. This is a * b * 2^shift, for b from a table. The shift is 0, or
// else -1 for weights and 1 for their inverses.
FN Real joinWeights(Real a, Real b, int shift) {
  return ON_PARTS(JoinWeights, (MAIN_OF(a), MAIN_OF(b), shift), (SECOND_OF(a), SECOND_OF(b), shift));
}
FN Real weigh(Word word, Real weight) { return ON_PARTS(Weigh, (word, MAIN_OF(weight)), (word, SECOND_OF(weight))); }

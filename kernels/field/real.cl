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
#define PART(name) narrow##name
#include "field/float.cl"
#undef PART
#else
// With no narrow part, nothing stores these values and the compiler drops them.
typedef uint narrowReal;
#define narrowFromBits as_uint
#include "field/gf31.cl"
#endif

typedef struct {
  wideReal wide;
  narrowReal narrow;
} Real;

#define ON_PARTS(operation, wideArguments, narrowArguments) \
  ((Real){wide##operation wideArguments, NARROW == NONE ? 0 : narrow##operation narrowArguments})
#define ON_1(operation, a) ON_PARTS(operation, (a.wide), (a.narrow))
#define ON_2(operation, a, b) ON_PARTS(operation, (a.wide, b.wide), (a.narrow, b.narrow))
#define ON_3(operation, a, b, c) ON_PARTS(operation, (a.wide, b.wide, c.wide), (a.narrow, b.narrow, c.narrow))
#define ON_4(operation, a, b, c, d) \
  ON_PARTS(operation, (a.wide, b.wide, c.wide, d.wide), (a.narrow, b.narrow, c.narrow, d.narrow))

FN Real realAdd(Real a, Real b) { return ON_2(Add, a, b); }
FN Real realSub(Real a, Real b) { return ON_2(Sub, a, b); }
FN Real realNeg(Real a) { return ON_1(Neg, a); }
FN Real realRelax(Real a) { return ON_1(Relax, a); }
FN Real realMul(Real a, Real b) { return ON_2(Mul, a, b); }
FN Real realMulAdd(Real a, Real b, Real c) { return ON_3(MulAdd, a, b, c); }                // ab + c
FN Real realMulSum(Real a, Real b, Real c, Real d) { return ON_4(MulSum, a, b, c, d); }    // ab + cd
FN Real realMulDiff(Real a, Real b, Real c, Real d) { return ON_4(MulDiff, a, b, c, d); }  // ab - cd
FN Real realOverRootTwo(Real a) { return ON_1(OverRootTwo, a); }
// Floating-point parts from the first argument, exact parts from the second.
FN Real realPick(Real ifFloat, Real ifExact) { return ON_2(Pick, ifFloat, ifExact); }

// Weights have a form of their own in each part.
FN Real joinWeights(Real a, Real b) { return ON_2(JoinWeights, a, b); }
FN Real weigh(Word word, Real weight) { return ON_PARTS(Weigh, (word, weight.wide), (word, weight.narrow)); }

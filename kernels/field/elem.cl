// Complex numbers over Real. Modulo a Mersenne prime -1 is not a square, so there too they form a field, with
// conjugates and with roots of unity of a high power-of-two order. Bounds and factors are as in real.cl.
#pragma once

#include "field/real.cl"

#if HAS_FP64
typedef double2 Elem;
#elif HAS_GF61
typedef ulong4 Elem;
#else
typedef uint4 Elem;
#endif
#define re lo
#define im hi

FN Elem add(Elem a, Elem b) { return (Elem)(realAdd(a.re, b.re), realAdd(a.im, b.im)); }
FN Elem sub(Elem a, Elem b) { return (Elem)(realSub(a.re, b.re), realSub(a.im, b.im)); }
FN Elem neg(Elem a) { return (Elem)(realNeg(a.re), realNeg(a.im)); }
FN Elem conjugate(Elem a) { return (Elem)(a.re, realNeg(a.im)); }
FN Elem conjugateIf(Elem a, bool condition) { return (Elem)(a.re, realNegIf(a.im, condition)); }
FN Elem negIf(Elem a, bool condition) { return (Elem)(realNegIf(a.re, condition), realNegIf(a.im, condition)); }
FN Elem partialReduce(Elem a) { return (Elem)(realPartialReduce(a.re), realPartialReduce(a.im)); }
FN Elem toFactor(Elem a) { return (Elem)(realToFactor(a.re), realToFactor(a.im)); }
FN Elem fromFactor(Elem a) { return (Elem)(realFromFactor(a.re), realFromFactor(a.im)); }
FN Elem mulMinusI(Elem a) { return (Elem)(a.im, realNeg(a.re)); }

// a + b or a - b, where b is first multiplied by -i if `turned`. Nothing is negated.
FN Elem butterflySum(Elem a, Elem b, bool turned, bool subtracts, bool last) {
  return (Elem)(realSum(a.re, turned ? b.im : b.re, subtracts, last),
                realSum(a.im, turned ? b.re : b.im, subtracts != turned, last));
}

// Times (1 - i) / sqrt(2). Gives bound 2.
FN Elem mulEighthRoot(Elem a) { return (Elem)(realOverRootTwo(a.re, a.im, false), realOverRootTwo(a.im, a.re, true)); }

// A root of odd order less its inverse is a Real times this unit: i in floating point, 1 modulo a prime.
FN Elem mulOddUnit(Elem a) { return (Elem)(realPick(realNeg(a.im), a.re), realPick(a.re, a.im)); }

FN Elem mul(Elem a, Elem factor) {
  return (Elem)(realMulDiff(a.re, factor.re, a.im, factor.im), realMulSum(a.re, factor.im, a.im, factor.re));
}
FN Elem mulConjugate(Elem a, Elem factor) {
  return (Elem)(realMulSum(a.re, factor.re, a.im, factor.im), realMulDiff(a.im, factor.re, a.re, factor.im));
}
FN Elem mulFactors(Elem a, Elem b) { return toFactor(mul(fromFactor(a), b)); }
FN Elem scale(Elem a, Real factor) { return (Elem)(realMul(a.re, factor), realMul(a.im, factor)); }
FN Elem scaleAdd(Elem a, Real factor, Elem c) {
  return (Elem)(realMulAdd(a.re, factor, c.re), realMulAdd(a.im, factor, c.im));
}

// ab + c, in four multiply-adds.
FN Elem fusedMulAdd(Elem a, Elem b, Elem c) { return scaleAdd(neg(mulMinusI(a)), b.im, scaleAdd(a, b.re, c)); }

// ab - c, for arguments of bound 1.
FN Elem mulLess(Elem a, Elem b, Elem c) {
  return HAS_FP64 ? fusedMulAdd(a, b, neg(c)) : partialReduce(sub(mul(a, toFactor(b)), c));
}

// a^2 and a^2 - c, for arguments of bound 1.
FN Elem square(Elem a) {
  const Real re = HAS_FP64
                      ? realMulDiff(a.re, a.re, a.im, a.im)
                      : realMul(realSum(a.re, a.im, false, true), realToFactor(realPartialReduce(realSub(a.re, a.im))));
  return (Elem)(re, realMul(realSum(a.re, a.re, false, true), realToFactor(a.im)));
}
FN Elem squareLess(Elem a, Elem c) { return HAS_FP64 ? fusedMulAdd(a, a, neg(c)) : partialReduce(sub(square(a), c)); }

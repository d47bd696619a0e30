// Complex numbers over Real. Modulo a Mersenne prime -1 is not a square, so there too they form a field, with
// conjugates and with roots of unity of a high power-of-two order. Sizes are as in real.cl.
#pragma once

#include "field/real.cl"

#if FUSED
typedef double2 Elem;
#elif SECOND == NONE
typedef long2 Elem;
#elif REAL_BYTES == 8
typedef uint4 Elem;
#else
typedef ulong4 Elem;
#endif
#define re lo
#define im hi

FN Elem add(Elem a, Elem b) { return (Elem)(realAdd(a.re, b.re), realAdd(a.im, b.im)); }
FN Elem sub(Elem a, Elem b) { return (Elem)(realSub(a.re, b.re), realSub(a.im, b.im)); }
FN Elem neg(Elem a) { return (Elem)(realNeg(a.re), realNeg(a.im)); }
FN Elem conjugate(Elem a) { return (Elem)(a.re, realNeg(a.im)); }
FN Elem conjugateIf(Elem a, bool condition) { return (Elem)(a.re, realNegIf(a.im, condition)); }
FN Elem relax(Elem a) { return (Elem)(realRelax(a.re), realRelax(a.im)); }
FN Elem centred(Elem a) { return (Elem)(realCentred(a.re), realCentred(a.im)); }
FN Elem mulMinusI(Elem a) { return (Elem)(a.im, realNeg(a.re)); }

// Times (1 - i) / sqrt(2). Gives size 2.
FN Elem mulEighthRoot(Elem a) { return (Elem)(realSumOverRootTwo(a.re, a.im), realDiffOverRootTwo(a.im, a.re)); }

// A root of odd order less its inverse is a Real times this unit: i in floating point, 1 modulo a prime.
FN Elem mulOddUnit(Elem a) { return (Elem)(realPick(realNeg(a.im), a.re), realPick(a.re, a.im)); }

FN Elem mulCentred(Elem a, Elem b) {
  return (Elem)(realMulDiff(a.re, b.re, a.im, b.im), realMulSum(a.re, b.im, a.im, b.re));
}
FN Elem mul(Elem a, Elem b) { return mulCentred(a, centred(b)); }
FN Elem scale(Elem a, Real b) { return (Elem)(realMul(a.re, b), realMul(a.im, b)); }
FN Elem scaleAdd(Elem a, Real b, Elem c) { return (Elem)(realMulAdd(a.re, b, c.re), realMulAdd(a.im, b, c.im)); }

// ab + c, in four multiply-adds.
FN Elem fusedMulAdd(Elem a, Elem b, Elem c) { return scaleAdd(neg(mulMinusI(a)), b.im, scaleAdd(a, b.re, c)); }

// a^2 and a^2 + c, for arguments of size 1.
FN Elem square(Elem a) {
  const Real re =
      FUSED ? realMulDiff(a.re, a.re, a.im, a.im) : realMul(realAdd(a.re, a.im), realRelax(realSub(a.re, a.im)));
  return (Elem)(re, realMul(realAdd(a.re, a.re), a.im));
}
FN Elem squareAdd(Elem a, Elem c) {
  if (FUSED) return fusedMulAdd(a, a, c);
  return (Elem)(realMulAdd(realAdd(a.re, a.im), realRelax(realSub(a.re, a.im)), c.re),
                realMulAdd(realAdd(a.re, a.re), a.im, c.im));
}

// Floating point of either width, as one part of a Real. See real.cl for the contract.

FN PART(Real) PART(Add)(PART(Real) a, PART(Real) b) { return a + b; }
FN PART(Real) PART(Sub)(PART(Real) a, PART(Real) b) { return a - b; }
FN PART(Real) PART(Neg)(PART(Real) a) { return -a; }
FN PART(Real) PART(Relax)(PART(Real) a) { return a; }
FN PART(Real) PART(Centred)(PART(Real) a) { return a; }
FN PART(Real) PART(Mul)(PART(Real) a, PART(Real) b) { return a * b; }
FN PART(Real) PART(MulAdd)(PART(Real) a, PART(Real) b, PART(Real) c) { return fma(a, b, c); }
FN PART(Real) PART(MulSum)(PART(Real) a, PART(Real) b, PART(Real) c, PART(Real) d) { return fma(a, b, c * d); }
FN PART(Real) PART(MulDiff)(PART(Real) a, PART(Real) b, PART(Real) c, PART(Real) d) { return fma(a, b, -c * d); }
FN PART(Real) PART(SumOverRootTwo)(PART(Real) a, PART(Real) b) { return (a + b) * PART(ROOT_HALF); }
FN PART(Real) PART(DiffOverRootTwo)(PART(Real) a, PART(Real) b) { return (a - b) * PART(ROOT_HALF); }
FN PART(Real) PART(Pick)(PART(Real) ifFloat, PART(Real) ifExact) { return ifFloat; }

FN PART(Real) PART(JoinWeights)(PART(Real) a, PART(Real) b, int shift) { return PART(Shifted)(a * b, shift); }
FN PART(Real) PART(Weigh)(Word word, PART(Real) weight) { return word * weight; }

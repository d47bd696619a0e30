// The inner stage of the tail pass: finish the forward transform, multiply, begin the inverse transform.
//
// With the even words as the polynomial E and the odd ones as O, the two sides hold E + iO and E - iO at a point X.
// The residue's own spectrum is E + sO and E - sO, where s^2 = X; there a product is a product in each lane.
#pragma once

#include "fft/stages.cl"

enum { FROM_SPECTRUM = 1, TO_SPECTRUM = 2, TO_LINES = 4, SQUARE = 8, MULTIPLY = 16 };

// Lane i of job j's part of a spectrum is point first + j * step + i of its buffer.
typedef struct {
  global uchar* data;
  uint first, step;
} Spectrum;

typedef struct {
  uint mode;
  Spectrum spectrum;  // read or written as the mode says; written before the product
  Spectrum factor;
} TailWork;

FN Place lanePlace(Job job, Spectrum spectrum, uint b, uint side, uint r) {
  const uint lane = (2 * r + side) * TAIL_PAIRS * innerBlocks(TAIL_PASS) + b;
  return (Place){spectrum.first + job.index * spectrum.step + lane, 0};
}

// Asks the cache for the lanes of job `index`.
FN void expectStrip(Job job, Spectrum spectrum, uint index) {
  const Place first = {spectrum.first + index * spectrum.step, 0};
  if (index < TAIL_JOBS) expectRange(spectrum.data + wideByte(first), tailTileElems() * ELEM_BYTES, job.me);
}

// A square needs no s: each side becomes its own square less (1 + X) (a - b)^2 / 4. Output r is at x times a root.
FN void squareSides(Elem u[2][MAX_INNER], Elem x) {
  const uint radix = innerRadix(TAIL_PASS);
  const Elem quarterX = scale(x, oneQuarter());
  UNROLL for (uint r = 0; r < radix; ++r) {
    const Elem a = relax(u[0][r]), b = relax(u[1][r]);
    Elem factor = turn(quarterX, 2 * radix, 2 * r);
    factor.re = realAdd(factor.re, oneQuarter());
    const Elem less = neg(mul(factor, square(relax(sub(a, b)))));
    u[0][r] = squareAdd(a, less);
    u[1][r] = squareAdd(b, less);
  }
}

// Half of s, or of its inverse, for output 0 of inner butterfly b.
FN Elem halfRootOfPoint(Job job, uint b, bool inverse) {
  return mul(tableElem(job.tables, b / TAIL_PAIRS, BLOCK_ROOTS_AT + inverse * innerBlocks(TAIL_PASS)),
             readNote(job, b, LINE_ROOTS_AT + inverse));
}

// (a, b) <- (a + b) / 2 +- t (a - b), where t is -is / 2 on the way to the spectrum and i / 2s on the way back.
FN void changeBasis(Job job, uint b, Elem u[2][MAX_INNER], bool back) {
  const uint order = 2 * innerRadix(TAIL_PASS);
  const Elem first = mulMinusI(halfRootOfPoint(job, b, back));
  UNROLL for (uint r = 0; r < innerRadix(TAIL_PASS); ++r) {
    const Elem x = relax(u[0][r]), y = relax(u[1][r]), mean = scale(add(x, y), oneHalf());
    const Elem part =
        mul(sub(x, y), relax(back ? neg(turn(first, order, (order - r) % order)) : turn(first, order, r)));
    u[0][r] = relax(add(mean, part));
    u[1][r] = relax(sub(mean, part));
  }
}

#define FOR_EACH_LANE(side, r) \
  UNROLL for (uint i = 0, side = 0, r = 0; i < 2 * innerRadix(TAIL_PASS); ++i, side = i % 2, r = i / 2)

FN void workOnSpectrum(Job job, TailWork work, uint b, Elem u[2][MAX_INNER]) {
  if (work.mode & FROM_SPECTRUM) {
    FOR_EACH_LANE (side, r) u[side][r] = readData(work.spectrum.data, lanePlace(job, work.spectrum, b, side, r));
  } else {
    changeBasis(job, b, u, false);
  }
  if (work.mode & TO_SPECTRUM) {
    FOR_EACH_LANE (side, r) writeData(work.spectrum.data, lanePlace(job, work.spectrum, b, side, r), u[side][r]);
  }
  if (work.mode & SQUARE)
    FOR_EACH_LANE (side, r) u[side][r] = square(u[side][r]);
  if (work.mode & MULTIPLY) {
    FOR_EACH_LANE (side, r) {
      u[side][r] = mul(u[side][r], readData(work.factor.data, lanePlace(job, work.factor, b, side, r)));
    }
  }
  if (work.mode & TO_LINES) changeBasis(job, b, u, true);
}

FN void tailInnerStage(Job job, TailWork work) {
  FOR_EACH_BUTTERFLY (b, innerShare(job)) {
    Elem u[2][MAX_INNER], w[MAX_INNER];
    if (!(work.mode & FROM_SPECTRUM)) {
      firstInnerStage(job, b, 0, u[0], w);
      firstInnerStage(job, b, 1, u[1], w);
    }
    if (ONLY_SQUARES) {
      squareSides(u, w[1]);
    } else {
      workOnSpectrum(job, work, b, u);
    }
    if (work.mode & TO_LINES) {
      secondInnerStage(job, b, 0, u[0]);
      secondInnerStage(job, b, 1, u[1]);
    }
  }
}

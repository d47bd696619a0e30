// The inner stage of the tail pass: finish the forward transform, multiply, begin the inverse transform.
//
// With the even words as the polynomial E and the odd ones as O, the two sides hold E + iO and E - iO at a point X.
// The residue's own spectrum is E + sO and E - sO, where s^2 = X; there a product is a product in each lane.
#pragma once

#include "fft/stages.cl"

enum { FROM_SPECTRUM = 1, TO_SPECTRUM = 2, TO_LINES = 4, SQUARE = 8, MULTIPLY = 16, TIMES_KEPT = 32, TO_KEPT = 64 };

// A spectrum is read or written, or kept, before the product.
typedef struct {
  uint mode;
  global uchar* spectrum;
  uint firstLane;              // of the job, in that buffer
  global const uchar* factor;  // a whole spectrum, job after job
  Elem* kept;                  // the work-item's own lanes
} TailWork;

FN Place lanePlace(uint firstLane, uint b, uint side, uint r) {
  return (Place){firstLane + (2 * r + side) * TAIL_PAIRS * innerBlocks(TAIL_PASS) + b, 0};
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
    FOR_EACH_LANE (side, r) u[side][r] = readData(work.spectrum, lanePlace(work.firstLane, b, side, r));
  } else {
    changeBasis(job, b, u, false);
  }
  if (work.mode & TO_SPECTRUM) {
    FOR_EACH_LANE (side, r) writeData(work.spectrum, lanePlace(work.firstLane, b, side, r), u[side][r]);
  }
  // An index that the compiler cannot see through puts the lanes in memory at once, which beats spilling them.
  if (FIXED_MODE && work.mode & TO_KEPT) {
    FOR_EACH_LANE (side, r) work.kept[opaque(0) + i] = u[side][r];
  }
  if (FIXED_MODE && work.mode & TIMES_KEPT) {
    FOR_EACH_LANE (side, r) u[side][r] = mul(u[side][r], work.kept[i]);
  }
  if (work.mode & SQUARE)
    FOR_EACH_LANE (side, r) u[side][r] = square(u[side][r]);
  if (work.mode & MULTIPLY) {
    FOR_EACH_LANE (side, r) {
      u[side][r] = mul(u[side][r], readData(work.factor, lanePlace(job.index * tailTileElems(), b, side, r)));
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
      work.kept += 2 * innerRadix(TAIL_PASS);
    }
    if (work.mode & TO_LINES) {
      secondInnerStage(job, b, 0, u[0]);
      secondInnerStage(job, b, 1, u[1]);
    }
  }
}

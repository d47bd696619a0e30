// Where the points lie in global memory between the passes. They stay in place, in small blocks that belong to one job
// of each pass, so the transposition is only addressing. Side 1 holds the conjugate of frequency -m, which lets the
// tail treat both sides alike. Frequencies 0 and WIDTH / 2 are their own partners, and fill both sides.
#pragma once

#include "fft/shape.cl"
#include "field/storage.cl"

// ROWS is WIDTH / 2 + 1, rounded up.
FN uint pointIndex(uint a, uint m, uint side) {
  const uint lines = linesOf(CARRY_PASS);
  return ((a / lines * ROWS + m) * 2 + side) * lines + a % lines;
}

// Where a middle pass has transposed the data, each tail job has its tile in one piece. So does a spectrum.
FN uint tailTileElems(void) { return linesOf(TAIL_PASS) * lengthOf(TAIL_PASS); }
FN uint transposedIndex(uint a, uint m, uint side) {
  const uint line = a / lengthOf(TAIL_PASS) * ROWS + m, position = a % lengthOf(TAIL_PASS);
  return line / TAIL_PAIRS * tailTileElems() + (position * 2 + side) * TAIL_PAIRS + line % TAIL_PAIRS;
}
#define TRANSPOSED (HEIGHT != lengthOf(TAIL_PASS))

// The line whose twist a slot of a job takes: a in the carry pass, and m in the tail pass.
FN uint lineOf(Pass pass, uint job, uint slot) {
  const uint pair = job * pairsOf(pass) + slot % pairsOf(pass);
  return pass == CARRY_PASS ? 2 * pair + slot / pairsOf(pass) : pair;
}

// The upper half of an outer butterfly of the carry pass has the negative frequencies.
FN bool isMirrored(Pass pass, uint r) { return pass == CARRY_PASS && 2 * r >= radixOf(pass, 0); }

// Point r of outer butterfly b.
FN Place outerPlace(Pass pass, uint job, uint b, uint r) {
  const uint slot = b % linesOf(pass), position = b / linesOf(pass), stride = strideOf(pass, 0);
  const uint line = lineOf(pass, job, slot);
  if (isMirrored(pass, r)) {
    return (Place){pointIndex(line, stride - position, 1), pointIndex(0, (radixOf(pass, 0) - 1 - r) * stride, 0)};
  }
  if (pass == CARRY_PASS) return (Place){pointIndex(line, position, 0), pointIndex(0, r * stride, 0)};
  if (TRANSPOSED) return (Place){job * tailTileElems() + b, r * stride * linesOf(pass)};
  return (Place){pointIndex(position, line, slot / TAIL_PAIRS), pointIndex(r * stride, 0, 0)};
}

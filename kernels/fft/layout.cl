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

#define CARRY_TILES (HEIGHT / linesOf(CARRY_PASS))

// The line whose twist a slot of a job takes: a in the carry pass, and m in the tail pass.
FN uint lineOf(Pass pass, uint job, uint slot) {
  const uint pair = job * pairsOf(pass) + slot % pairsOf(pass);
  return pass == CARRY_PASS ? 2 * pair + slot / pairsOf(pass) : pair;
}

// The carry pass counts frequencies from -WIDTH / 2, so the upper half of a butterfly has negative ones.
FN bool isNegative(Pass pass, uint r) { return pass == CARRY_PASS && 2 * r >= radixOf(pass, 0); }

// Which outer butterfly a work-item takes. In the carry pass those at positions t and -t go to neighbours, so that
// together they touch both sides of a block at once. The mirrored one works on conjugates, and so shares all its
// twists with the other. Position 0 is its own mirror image, and leaves that place to the middle position.
typedef struct {
  uint slot, position;
  bool mirrored;
} Outer;

FN Outer outerButterfly(Pass pass, uint b) {
  const uint slot = b % linesOf(pass), rank = b / linesOf(pass);
  if (pass == TAIL_PASS) return (Outer){slot, rank, false};
  return (Outer){slot, rank == 1 ? strideOf(pass, 0) / 2 : rank / 2, rank % 2};
}

// Point r of an outer butterfly.
FN Place outerPlace(Pass pass, uint job, Outer at, uint r) {
  const uint stride = strideOf(pass, 0), line = lineOf(pass, job, at.slot);
  if (isNegative(pass, r)) {
    return (Place){pointIndex(line, stride - at.position, !at.mirrored),
                   pointIndex(0, (radixOf(pass, 0) - 1 - r) * stride, 0)};
  }
  if (pass == CARRY_PASS) return (Place){pointIndex(line, at.position, at.mirrored), pointIndex(0, r * stride, 0)};
  if (TRANSPOSED) {
    return (Place){job * tailTileElems() + at.position * linesOf(pass) + at.slot, r * stride * linesOf(pass)};
  }
  return (Place){pointIndex(at.position, line, at.slot / TAIL_PAIRS), pointIndex(r * stride, 0, 0)};
}

// The stages of a slice, for every field. Every stage writes where it read, so one barrier separates two stages. In the
// inner one a work-item holds both lines of a pair, and each pass does its own work.
#pragma once

#include "fft/twiddles.cl"

// Between two stages after the outer one.
FN void syncTeam(Pass pass) {
  if (teamSizeOf(pass) == THREADS) {
    syncGroup();
  } else {
    syncWarps(teamSizeOf(pass));
  }
}

FN void middleTwiddles(InputTwiddles* w, TileJob job, uint stage, uint b, bool inward) {
  const uint lines = linesOf(job.pass), stride = strideOf(job.pass, stage);
  if (inward) {
    inwardTwiddles(w, job, stage, b % lines, blocksBefore(job, stage) + b / lines / stride);
  } else {
    outwardTwiddles(w, job, stage, b / lines % stride);
  }
}

FN void middleStage(TileJob job, uint stage, bool inward) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, stage), stride = strideOf(pass, stage);
  FOR_EACH_BUTTERFLY (b, sliceButterflies(job, stage)) {
    const uint line = b % linesOf(pass), low = b / linesOf(pass) % stride, block = b / linesOf(pass) / stride;
    const uint first = block * radix * stride + low;
    Elem u[MAX_RADIX];
    InputTwiddles w;
    middleTwiddles(&w, job, stage, b, inward);
    UNROLL for (uint r = 0; r < radix; ++r) u[r] = readCell(job.cells, cellOf(pass, stage, first, line, r));
    twiddledDft(u, radix, isInverse(pass, inward), &w);
    UNROLL for (uint r = 0; r < radix; ++r) writeCell(job.cells, cellOf(pass, stage, first, line, r), u[r]);
  }
}

// From stage 1 to the inner one. Barriers stay outside the condition, as some compilers need.
FN void stagesInward(TileJob job, bool active) {
  if (innerStage(job.pass) > 1) {
    if (active) middleStage(job, 1, true);
    syncTeam(job.pass);
  }
  if (innerStage(job.pass) > 2) {
    if (active) middleStage(job, 2, true);
    syncTeam(job.pass);
  }
}

// From the inner stage back through stage 1.
FN void stagesOutward(TileJob job, bool active) {
  if (innerStage(job.pass) > 2) {
    syncTeam(job.pass);
    if (active) middleStage(job, 2, false);
  }
  if (innerStage(job.pass) > 1) {
    syncTeam(job.pass);
    if (active) middleStage(job, 1, false);
  }
}

FN void innerTwiddles(InputTwiddles* w, TileJob job, uint b) {
  inwardTwiddles(w, job, innerStage(job.pass), 0, innerBlockOf(job, b));
}

// The inner stage's two halves, for one of the two lines.
FN void innerStageInward(TileJob job, uint b, uint which, const InputTwiddles* w, Elem* u) {
  const Pass pass = job.pass;
  UNROLL for (uint r = 0; r < innerRadix(pass); ++r) u[r] = readCell(job.cells, innerCell(pass, b, which, r));
  twiddledDft(u, innerRadix(pass), isInverse(pass, true), w);
}

FN void innerStageOutward(TileJob job, uint b, uint which, Elem* u) {
  dft(u, innerRadix(job.pass), isInverse(job.pass, false));
  UNROLL for (uint r = 0; r < innerRadix(job.pass); ++r) writeCell(job.cells, innerCell(job.pass, b, which, r), u[r]);
}

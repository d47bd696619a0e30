// The wait for the previous pass ends by emptying the L1 cache, so each stage of a short job would then wait for its
// twiddles. Where a work-item has one butterfly in a stage, it can read them into registers before that wait.
#pragma once

#include "passes/carry_stage.cl"

// An idle work-item takes the last.
FN uint onlyButterfly(TileJob job, uint stage) {
  const ButterflyRange range = sliceButterflies(job, stage);
  return range.whole ? range.first : min(range.first, range.end - 1);
}

FN void preloadMiddleStage(Preloaded* into, TileJob job, uint stage) {
  middleTwiddles(into->inward + stage, job, stage, onlyButterfly(job, stage), true);
  middleTwiddles(into->outward + stage, job, stage, onlyButterfly(job, stage), false);
}

// The compiler drops what is read for the other stages. NVIDIA's crashes on a loop over the stages.
FN void preload(Preloaded* into, TileJob job, CarryWork* work) {
  const uint inner = innerStage(job.pass), b = onlyButterfly(job, inner);
  outwardTwiddles(into->outward, job, 0,
                  outerButterfly(job.pass, min(job.me, outerButterflies(job.pass) - 1)).position);
  if (inner > 1) preloadMiddleStage(into, job, 1);
  if (inner > 2) preloadMiddleStage(into, job, 2);
  innerTwiddles(into->inward + inner, job, b);
  if (job.pass == CARRY_PASS) {
    const Quad quad = firstQuadOf(job, b);
    work->preloaded = firstWordOf(work->weights, quad.pair, quad.block);
  } else {
    into->quarterOfLine = quarterOfLine(job, b);
  }
}

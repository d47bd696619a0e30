// Twiddles that are read before their stage needs them, so that it does not wait for the cache.
//
// With READ_AHEAD, each stage's are read before the barrier in front of it. With PRELOAD, all are read at the start of
// the job: in a persistent kernel the wait for the previous pass ends by emptying the L1 cache, which would slow every
// stage of a short job.
#pragma once

#include "fft/twiddles.cl"

FN FirstWord readFirstWord(TileJob job, uint b) {
  return firstWordOf(job.weights, job.tile * CARRY_PAIRS + b % CARRY_PAIRS, innerBlockOf(job, b));
}

// The first round of the outer stage, on the way out.
FN void preloadLastStage(TileJob job) {
  const Outer at = outerButterfly(job.pass, min(job.me, outerButterflies(job.pass) - 1));
  outwardTwiddles(job.preloaded->outward, job, 0, at.position);
}

FN void preloadStage(TileJob job, uint stage, bool inward) {
  if (!isPreloaded(job, stage, inward)) return;
  Preloaded* into = job.preloaded;
  if (stage == 0) {
    preloadLastStage(job);
    return;
  }
  const uint b = firstButterfly(job, stage);
  readStageTwiddles((inward ? into->inward : into->outward) + stage, job, stage, b, inward);
  if (stage < innerStage(job.pass)) return;
  if (job.pass == CARRY_PASS) {
    into->firstWord = readFirstWord(job, b);
  } else {
    into->quarterOfLine = readQuarterOfLine(job, b);
  }
}

FN void readAhead(TileJob job, uint stage, bool inward) {
  if (readsAhead(job.pass)) preloadStage(job, stage, inward);
}

// NVIDIA's compiler crashes on a loop over the stages.
FN void preloadAllStages(TileJob job) {
  const uint inner = innerStage(job.pass);
  preloadStage(job, 0, false);
  if (inner > 1) preloadStage(job, 1, true), preloadStage(job, 1, false);
  if (inner > 2) preloadStage(job, 2, true), preloadStage(job, 2, false);
  preloadStage(job, inner, true);
}

// These give what was preloaded, or else read it.
FN void stageTwiddles(InputTwiddles* w, TileJob job, uint stage, uint b, bool inward) {
  if (isPreloaded(job, stage, inward)) {
    *w = (inward ? job.preloaded->inward : job.preloaded->outward)[stage];
  } else {
    readStageTwiddles(w, job, stage, b, inward);
  }
}
FN FirstWord firstWordOfButterfly(TileJob job, uint b) {
  return isPreloaded(job, innerStage(CARRY_PASS), true) ? job.preloaded->firstWord : readFirstWord(job, b);
}
FN Elem quarterOfLine(TileJob job, uint b) {
  return isPreloaded(job, innerStage(TAIL_PASS), true) ? job.preloaded->quarterOfLine : readQuarterOfLine(job, b);
}

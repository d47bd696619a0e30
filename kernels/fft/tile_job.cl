// A work-item's view of one job, and the butterflies of each stage that fall to it.
#pragma once

#include "fft/layout.cl"
#include "fft/powers.cl"
#include "sync/persistent.cl"
#include "words/weights.cl"

// Kernel arguments, so that tuning can try them without a build. See prefetch.cl.
typedef struct {
  uint prefetch;
  int horizon;
} CacheHints;

// Twiddles that were read before their stage; see preload.cl.
typedef struct {
  InputTwiddles inward[MAX_STAGES], outward[MAX_STAGES];
  Elem quarterOfLine;   // for the inner stage of the tail pass
  FirstWord firstWord;  // and of the carry pass
} Preloaded;

typedef struct {
  Pass pass;
  uint tile;
  uint me;
  Cells cells;
  Twiddles twiddles;
  CacheHints hints;
  Persistent persistent;
  uint slice;  // that is in local memory
  Weights weights;
  Preloaded* preloaded;
} TileJob;

// The carry pass goes from frequencies to words and back, and the tail pass the other way.
FN bool isInverse(Pass pass, bool inward) { return inward == (pass == CARRY_PASS); }

// With the pass's bit of WARP_SYNC, a team of one or a few warps keeps to its own parts of a slice, and needs no
// barrier with the others between the two outer stages. Else the whole group is one team.
FN uint teamSizeOf(Pass pass) {
  if (!(WARP_SYNC >> pass & 1)) return THREADS;
  return THREADS % (32 * partsInSlice(pass)) == 0 && partsInSlice(pass) <= MAX_TEAMS ? THREADS / partsInSlice(pass)
                                                                                     : 32;
}

// `first`, and every `step`-th butterfly after it, of those below `end`.
typedef struct {
  uint first, step, end, rounds;
  bool whole;  // no round has idle work-items
} ButterflyRange;

#define FOR_EACH_BUTTERFLY(b, range)                                        \
  NO_UNROLL for (uint round = 0, b = (range).first; round < (range).rounds; \
                 ++round, b += (range).step) if ((range).whole || b < (range).end)

FN uint pointsOf(Pass pass, uint stage) { return (stage == innerStage(pass) ? 2 : 1) * radixOf(pass, stage); }
FN uint outerButterflies(Pass pass) { return linesOf(pass) * strideOf(pass, 0); }

// Of a stage after the outer one. They count from the start of the slice.
FN ButterflyRange sliceButterflies(TileJob job, uint stage) {
  const Pass pass = job.pass;
  const uint perPart = outerButterflies(pass) / pointsOf(pass, stage);
  const uint size = teamSizeOf(pass), teams = THREADS / size, parts = partsInSlice(pass);
  const uint each = roundedUp(parts, teams) * perPart, start = job.me / size * each;
  const bool equalSlices = radixOf(pass, 0) % parts == 0;
  const uint end = (equalSlices ? parts : min(parts, radixOf(pass, 0) - job.slice * parts)) * perPart;
  return (ButterflyRange){start + job.me % size, size, min(start + each, end), roundedUp(each, size),
                          equalSlices && each % size == 0 && parts % teams == 0};
}

// An idle work-item takes the last.
FN uint firstButterfly(TileJob job, uint stage) {
  const ButterflyRange range = sliceButterflies(job, stage);
  return range.whole ? range.first : min(range.first, range.end - 1);
}

FN uint outerRounds(Pass pass) { return roundedUp(outerButterflies(pass), THREADS); }

FN bool preloads(Pass pass) { return PRELOAD >> pass & 1 && slicesOf(pass) == 1; }
FN bool readsAhead(Pass pass) { return READ_AHEAD >> pass & 1 && !preloads(pass); }

// A tile in one slice leaves nothing in registers, and takes its outer rounds one by one to keep the code short.
FN uint roundsAtOnce(Pass pass) { return slicesOf(pass) > 1 ? outerRounds(pass) : 1; }

// Whether the outer stage's first round has its twiddles read before the last barrier. The carry pass gains nothing.
FN bool readsLastStageAhead(Pass pass) {
  return pass == TAIL_PASS && readsAhead(pass) && roundsAtOnce(pass) == outerRounds(pass);
}

// Whether all rounds of a stage find their twiddles in registers, which needs them to have the same ones.
FN bool isPreloaded(TileJob job, uint stage, bool inward) {
  const Pass pass = job.pass;
  if (stage == 0) return preloads(pass) && outerRounds(pass) == 1;
  const ButterflyRange range = sliceButterflies(job, stage);
  const bool repeats = !inward && range.step % (linesOf(pass) * strideOf(pass, stage)) == 0;
  return readsAhead(pass) ? range.rounds == 1 || repeats : preloads(pass) && range.rounds == 1;
}

// The blocks of a stage that lie in earlier slices.
FN uint blocksBefore(TileJob job, uint stage) {
  return job.slice * partsInSlice(job.pass) * (blocksOf(job.pass, stage) / radixOf(job.pass, 0));
}

FN ButterflyRange innerButterflies(TileJob job) { return sliceButterflies(job, innerStage(job.pass)); }
FN uint innerBlockOf(TileJob job, uint b) { return blocksBefore(job, innerStage(job.pass)) + b / pairsOf(job.pass); }

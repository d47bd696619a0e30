// The skeleton of both passes, for every field: all stages but the inner one, where a work-item holds both lines of a
// pair and each pass does its own work. Every stage writes where it read, so one barrier separates two stages.
#pragma once

#include "fft/twiddles.cl"

// The carry pass goes from frequencies to words and back, and the tail pass the other way.
FN bool isInverse(Pass pass, bool first) { return first == (pass == CARRY_PASS); }

// After the outer stage a tile falls into independent parts. With its bit of WARP_TEAMS each warp keeps to its own
// parts, and needs no barrier with the others until the last stage.
FN bool hasWarpTeams(Pass pass) { return WARP_TEAMS >> pass & 1; }
FN void syncTeam(Pass pass) {
  if (hasWarpTeams(pass)) {
    syncWarp();
  } else {
    syncGroup();
  }
}

// The butterflies that a work-item takes: `first`, and every `step`-th after it, of those below `end`.
typedef struct {
  uint first, step, end, rounds;
  bool whole;  // no round has idle work-items
} Share;

FN Share shareOf(uint me, uint teamSize, uint parts, uint butterflies) {
  const uint teams = THREADS / teamSize, each = (parts + teams - 1) / teams * (butterflies / parts);
  const uint start = me / teamSize * each;
  return (Share){start + me % teamSize, teamSize, min(start + each, butterflies), (each + teamSize - 1) / teamSize,
                 each % teamSize == 0 && each * teams == butterflies};
}
FN Share outerShare(Job job) { return shareOf(job.me, THREADS, 1, linesOf(job.pass) * strideOf(job.pass, 0)); }
FN Share teamShare(Job job, uint butterflies) {
  return shareOf(job.me, hasWarpTeams(job.pass) ? 32 : THREADS, radixOf(job.pass, 0), butterflies);
}
FN Share innerShare(Job job) { return teamShare(job, pairsOf(job.pass) * innerBlocks(job.pass)); }

#define FOR_EACH_BUTTERFLY(b, share)                                        \
  NO_UNROLL for (uint round = 0, b = (share).first; round < (share).rounds; \
                 ++round, b += (share).step) if ((share).whole || b < (share).end)

// Where point r of a butterfly lies in the tile.
FN Place cellOf(Pass pass, uint stage, uint position, uint slot, uint r) {
  const uint distance = r * strideOf(pass, stage), inner = innerRadix(pass);
  return (Place){swizzled(pass, tileIndex(pass, position, slot), position / inner, distance / inner),
                 tileIndex(pass, distance, 0)};
}
FN Place outerCell(Pass pass, Outer at, uint r) {
  return cellOf(pass, 0, at.mirrored ? strideOf(pass, 0) - at.position : at.position, at.slot, r);
}

// Asks the cache for a job's tile, if its pass has such a job.
FN void expectTile(Job job, global const uchar* data) {
  const Pass pass = job.pass;
  const uint index = job.index, lines = linesOf(CARRY_PASS);
  if (index >= (pass == CARRY_PASS ? CARRY_TILES : TAIL_JOBS)) return;
  if (pass == CARRY_PASS || TRANSPOSED) {
    const uint elems = pass == CARRY_PASS ? pointIndex(lines, 0, 0) : tailTileElems();
    expectRange(data + wideByte((Place){index * elems, 0}), elems * ELEM_BYTES, job.me);
  } else {
    UNROLL for (uint done = 0; done < CARRY_TILES; done += THREADS) {
      const Place block = {pointIndex(job.me * lines, index * TAIL_PAIRS, 0), pointIndex(done * lines, 0, 0)};
      if (done + job.me < CARRY_TILES) expectBlock(data + wideByte(block));
    }
  }
}

// The same for the job that a group will start when this one ends.
FN void expectLaterJob(Job job, global const uchar* data) {
  job.index += GROUPS * COMPUTE_UNITS;
  if (AHEAD >> job.pass & 1) expectTile(job, data);
}

FN void firstOuterStage(Job job, global const uchar* in) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, 0);
  FOR_EACH_BUTTERFLY (b, outerShare(job)) {
    const Outer at = outerButterfly(pass, b);
    Elem u[MAX_RADIX], w[MAX_RADIX];
    UNROLL for (uint r = 0; r < radix; ++r) {
      u[r] = readData(in, outerPlace(pass, job.index, at, r));
      if (isNegative(pass, r)) u[r] = conjugate(u[r]);
    }
    firstTwists(w, job, 0, at.slot, 0);
    // Exact weights cannot hold the division by the length, so these twists do.
    twistedDft(u, radix, isInverse(pass, true), w, !FUSED && pass == CARRY_PASS);
    UNROLL for (uint r = 0; r < radix; ++r) writeTile(job.tile, outerCell(pass, at, r), conjugateIf(u[r], at.mirrored));
  }
}

FN void lastOuterStage(Job job, global uchar* out) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, 0);
  FOR_EACH_BUTTERFLY (b, outerShare(job)) {
    const Outer at = outerButterfly(pass, b);
    Elem u[MAX_RADIX], w[MAX_RADIX];
    secondTwists(w, job, 0, at.position);
    UNROLL for (uint r = 0; r < radix; ++r) u[r] = conjugateIf(readTile(job.tile, outerCell(pass, at, r)), at.mirrored);
    twistedDft(u, radix, isInverse(pass, false), w, false);
    UNROLL for (uint r = 0; r < radix; ++r) {
      writeData(out, outerPlace(pass, job.index, at, r), isNegative(pass, r) ? conjugate(u[r]) : u[r]);
    }
    if (pass == CARRY_PASS && at.position == 0) {
      const uint a = lineOf(pass, job.index, at.slot);
      writeData(out, (Place){pointIndex(a, 0, 1), 0}, conjugate(u[0]));
      writeData(out, (Place){pointIndex(a, lengthOf(pass) / 2, 0), 0}, u[radix / 2]);
    }
  }
}

FN void middleStage(Job job, uint stage, bool first) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, stage), stride = strideOf(pass, stage), lines = linesOf(pass);
  FOR_EACH_BUTTERFLY (b, teamShare(job, lines * lengthOf(pass) / radix)) {
    const uint slot = b % lines, low = b / lines % stride, block = b / lines / stride;
    const uint position = block * radix * stride + low;
    Elem u[MAX_RADIX], w[MAX_RADIX];
    if (first) {
      firstTwists(w, job, stage, slot, block);
    } else {
      secondTwists(w, job, stage, low);
    }
    UNROLL for (uint r = 0; r < radix; ++r) u[r] = readTile(job.tile, cellOf(pass, stage, position, slot, r));
    twistedDft(u, radix, isInverse(pass, first), w, false);
    UNROLL for (uint r = 0; r < radix; ++r) writeTile(job.tile, cellOf(pass, stage, position, slot, r), u[r]);
  }
}

FN void loadTile(Job job, global const uchar* in, bool active) {
  Elem notes[NOTE_ROUNDS];
  loadNotes(job, notes);
  if (active) firstOuterStage(job, in);
  storeNotes(job, notes);
}

// From after loadTile to the inner stage. Barriers stay outside the condition, as some compilers need.
FN void stagesInward(Job job, bool active) {
  syncGroup();
  if (innerStage(job.pass) > 1) {
    if (active) middleStage(job, 1, true);
    syncTeam(job.pass);
  }
  if (innerStage(job.pass) > 2) {
    if (active) middleStage(job, 2, true);
    syncTeam(job.pass);
  }
}

// From after the inner stage to the barrier before the last outer one.
FN void stagesOutward(Job job, bool active) {
  if (innerStage(job.pass) > 2) {
    syncTeam(job.pass);
    if (active) middleStage(job, 2, false);
  }
  if (innerStage(job.pass) > 1) {
    syncTeam(job.pass);
    if (active) middleStage(job, 1, false);
  }
}

// The inner stage's two halves, for one of the two lines of inner butterfly b.
FN uint innerSlot(Pass pass, uint b, uint which) { return b % pairsOf(pass) + which * pairsOf(pass); }
FN Place innerCell(Pass pass, uint b, uint which, uint r) {
  const uint first = b / pairsOf(pass) * tileIndex(pass, innerRadix(pass), 0) + innerSlot(pass, b, 0);
  const uint offset = which * pairsOf(pass) + r * linesOf(pass), low = isSwizzled(pass) ? offset % 8 : 0;
  return (Place){swizzled(pass, first + low, b / pairsOf(pass), 0), offset - low};
}

// Leaves the twist's powers in w.
FN void firstInnerStage(Job job, uint b, uint which, Elem* u, Elem* w) {
  const Pass pass = job.pass;
  if (pass == CARRY_PASS || which == 0)
    firstTwists(w, job, innerStage(pass), innerSlot(pass, b, which), b / pairsOf(pass));
  UNROLL for (uint r = 0; r < innerRadix(pass); ++r) u[r] = readTile(job.tile, innerCell(pass, b, which, r));
  twistedDft(u, innerRadix(pass), isInverse(pass, true), w, false);
}

FN void secondInnerStage(Job job, uint b, uint which, Elem* u) {
  dft(u, innerRadix(job.pass), isInverse(job.pass, false));
  UNROLL for (uint r = 0; r < innerRadix(job.pass); ++r) writeTile(job.tile, innerCell(job.pass, b, which, r), u[r]);
}

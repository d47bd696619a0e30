// The outer stage of both passes: between global memory and the first slice in local memory. A work-item keeps its
// outputs for the other slices in registers, and later swaps them with its own cells, so slices add no exchange.
#pragma once

#include "fft/prefetch.cl"

// For each of a work-item's outer butterflies, a queue of slices. The place of the first stands for local memory.
typedef Elem HeldPoints[MAX_HELD_POINTS];
FN uint queueLength(Pass pass) { return slicesOf(pass) * partsInSlice(pass); }

#define FOR_EACH_SWEEP(first, job)                                                \
  NO_UNROLL for (uint done = 0, first = (job).me; done < outerRounds((job).pass); \
                 done += roundsAtOnce((job).pass), first += THREADS)
#define FOR_EACH_ROUND(b, queue, job, first)                                            \
  UNROLL for (uint round = 0, b = (first), queue = 0; round < roundsAtOnce((job).pass); \
              ++round, b += THREADS, queue += queueLength((job).pass))
#define FOR_EACH_HELD(b, queue, job, first) \
  FOR_EACH_ROUND (b, queue, job, first)     \
    if (isOuterButterfly((job).pass, b))
FN bool isOuterButterfly(Pass pass, uint b) {
  return outerButterflies(pass) % THREADS == 0 || b < outerButterflies(pass);
}

// An idle work-item takes zeros. Points that were left unset would hold their registers through the whole kernel.
FN void readOuterPoints(TileJob job, global const uchar* in, uint first, bool early, HeldPoints held) {
  FOR_EACH_ROUND (b, queue, job, first) {
    UNROLL for (uint r = 0; r < queueLength(job.pass); ++r) {
      if (early) held[queue + r] = 0;
    }
    if (!isOuterButterfly(job.pass, b)) continue;
    UNROLL for (uint r = 0; r < radixOf(job.pass, 0); ++r) {
      if (isWrittenEarly(job.pass, r) != early) continue;
      held[queue + r] = readData(in, outerPoint(job.pass, job.tile, outerButterfly(job.pass, b), r));
    }
  }
}

FN void addOuterPoints(TileJob job, Addend addend, uint first, HeldPoints held) {
  FOR_EACH_HELD (b, queue, job, first) {
    UNROLL for (uint r = 0; r < radixOf(job.pass, 0); ++r) {
      held[queue + r] =
          plusAddend(held[queue + r], addend, outerPoint(job.pass, job.tile, outerButterfly(job.pass, b), r));
    }
  }
}

FN void loadTile(TileJob job, global const uchar* in, Addend addend, HeldPoints held) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, 0);
  // The wait has a barrier, which some compilers cannot have in the loop below.
  const bool oneSweep = roundsAtOnce(pass) == outerRounds(pass);
  if (oneSweep) readOuterPoints(job, in, job.me, true, held);
  // With nothing early to load, the registers are free to make the twiddles meanwhile.
  const bool twiddlesFirst = job.persistent.active && outerRounds(pass) == 1 && earlyJobsOf(1 - pass) == 0;
  InputTwiddles w;
  if (twiddlesFirst) outerTwiddles(&w, job, min(job.me, outerButterflies(pass) - 1));
  awaitPreviousPass(job.persistent, job.me);
  FOR_EACH_SWEEP (first, job) {
    if (!oneSweep) readOuterPoints(job, in, first, true, held);
    readOuterPoints(job, in, first, false, held);
    if (BATCHED && addend.data != 0) addOuterPoints(job, addend, first, held);
    FOR_EACH_HELD (b, queue, job, first) {
      const Outer at = outerButterfly(pass, b);
      Elem* u = held + queue;
      if (done + round == 0 ? !twiddlesFirst : !outerTwiddlesRepeat(pass, THREADS)) outerTwiddles(&w, job, b);
      // outerTwiddles always leaves these. NVIDIA's compiler does not see that for twiddles of an earlier sweep, and
      // would keep them all in memory.
      w.balanced = false, w.scaled = true;
      UNROLL for (uint r = 0; r < radix; ++r) u[r] = isNegative(pass, r) ? conjugate(u[r]) : u[r];
      twiddledDft(u, radix, isInverse(pass, true), &w);
      UNROLL for (uint r = 0; r < radix; ++r) u[r] = conjugateIf(u[r], at.mirrored);
      UNROLL for (uint r = 0; r < partsInSlice(pass); ++r) writeCell(job.cells, outerCell(pass, at, r), u[r]);
    }
  }
}

// The finished slice goes to the back of the queue, and the next one into the same cells.
FN void swapSlices(TileJob job, HeldPoints held) {
  const Pass pass = job.pass;
  const uint parts = partsInSlice(pass), last = queueLength(pass) - parts;
  FOR_EACH_HELD (b, queue, job, job.me) {
    UNROLL for (uint r = 0; r < parts; ++r) {
      const Address cell = outerCell(pass, outerButterfly(pass, b), r);
      const Elem finished = readCell(job.cells, cell);
      Elem* u = held + queue + r;
      writeCell(job.cells, cell, u[parts]);
      UNROLL for (uint i = parts; i < last; i += parts) u[i] = u[i + parts];
      u[last] = finished;
    }
  }
}

FN void storeTile(TileJob job, global uchar* out, const HeldPoints held) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, 0), parts = partsInSlice(pass), inRegisters = queueLength(pass) - parts;
  FOR_EACH_SWEEP (first, job) {
    FOR_EACH_HELD (b, queue, job, first) {
      const Outer at = outerButterfly(pass, b);
      Elem u[MAX_RADIX];
      InputTwiddles w;
      if (isPreloaded(job, 0, false) || (readsLastStageAhead(pass) && round == 0)) {
        w = job.preloaded->outward[0];
      } else {
        outwardTwiddles(&w, job, 0, at.position);
      }
      UNROLL for (uint r = 0; r < radix; ++r) {
        u[r] = r < inRegisters ? held[queue + parts + r] : readCell(job.cells, outerCell(pass, at, r - inRegisters));
        u[r] = conjugateIf(u[r], at.mirrored);
      }
      twiddledDft(u, radix, isInverse(pass, false), &w);
      UNROLL for (uint r = 0; r < radix; ++r) {
        const Elem x = isNegative(pass, r) ? conjugate(u[r]) : u[r];
        writeData(out, outerPoint(pass, job.tile, at, r), x, staysInCache(job, r));
      }
      if (pass == CARRY_PASS && at.position == 0) {
        const uint a = lineOf(pass, job.tile, at.lineInTile);
        writeData(out, (Address){pointIndex(a, 0, 1), 0}, conjugate(u[0]), true);
        writeData(out, (Address){pointIndex(a, lengthOf(pass) / 2, 0), 0}, u[radix / 2], true);
      }
    }
  }
}

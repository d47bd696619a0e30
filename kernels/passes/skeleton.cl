// One job of either pass, for every kernel and field.
#pragma once

#include "fft/outer_stage.cl"
#include "passes/carry_stage.cl"
#include "passes/tail_stage.cl"

typedef struct {
  global const uchar* in;
  global uchar* out;
  CarryWork carry;  // only the job's own pass's work counts
  TailWork tail;
  Addend addend;  // to `in`
} Work;

// In a persistent kernel, the work-item that counts finished jobs. Work-item 0 is busy drawing tickets.
#define COUNTING_ITEM (THREADS - 1)

FN void runJob(TileJob job, Work* work) {
  const bool carries = job.pass == CARRY_PASS, shuttles = carries && work->carry.mode == 0;
  const Shuttle shuttle = work->carry.shuttle;
  const bool inward = !(carries ? work->carry.mode & FROM_WORDS : work->tail.mode & FROM_SPECTRUM);
  const bool outward = shuttles  ? shuttle.job > 0
                       : carries ? !(work->carry.mode & TO_WORDS)
                                 : work->tail.mode & TO_PRODUCT;

  // Two work-items read the acks of the two jobs that cleared this one's row, and the tile loads meanwhile. But PoCL
  // miscompiles a wait that follows the conditional barrier in a persistent kernel's loads.
  const bool needsAck = REUSES_ROWS && shuttles && job.me < 2 && shuttle.job >= SHUTTLE_ROWS;
  const uint ack = needsAck ? readAck(shuttle, SHUTTLE_ROWS - job.me) : shuttle.serial;
  const bool waitsFirst = !PTX && job.persistent.active;
  if (waitsFirst && ack != shuttle.serial) awaitAck(shuttle, SHUTTLE_ROWS - job.me);
  if (job.hints.prefetch & PREFETCH_LINE_TABLES)
    prefetchLineTables(job, pairRecord(work->carry.weights, job.tile * CARRY_PAIRS));
  Preloaded preloaded;
  job.preloaded = &preloaded;
  job.weights = work->carry.weights;
  if (preloads(job.pass)) preloadAllStages(job);
  HeldPoints held;
  if (inward) loadTile(job, work->in, work->addend, held);
  if (!waitsFirst && needsAck && asComputed(ack) != shuttle.serial) awaitAck(shuttle, SHUTTLE_ROWS - job.me);

  NO_UNROLL for (job.slice = 0; job.slice < slicesOf(job.pass); ++job.slice) {
    const bool last = job.slice + 1 == slicesOf(job.pass);
    if (slicesOf(job.pass) > 1) job.me = freshLocalId();
    if (job.slice > 0) swapSlices(job, held);
    // Plain OpenCL has no fresh index. One that seems to depend on the slice also keeps the compiler from computing the
    // addresses of every stage before this loop, and spilling them.
    if (slicesOf(job.pass) > 1 && !PTX) job.me += job.slice & opaque(0);
    ASSUME(PTX || job.me < THREADS);
    readAhead(job, 1, true);
    syncGroup();
    if (job.persistent.active && job.slice == 0 && job.me == COUNTING_ITEM)
      countJob(job.persistent, job.pass, carries ? shuttle.job : job.tile);
    if (shuttles && shuttle.job == 0 && job.slice == 0 && job.me == 0) postAck(shuttle);
    stagesInward(job, inward);
    if (carries) {
      carryInnerStage(job, &work->carry, work->in, work->out);
    } else {
      tailInnerStage(job, &work->tail);
    }
    // The last job overwrites the tile that job 0 reads.
    if (shuttles && shuttle.job == CARRY_TILES && job.me == 0) awaitAck(shuttle, CARRY_TILES);
    if (job.hints.prefetch & (carries ? PREFETCH_CARRY : PREFETCH_TAIL) && inward && last) {
      TileJob later = job;
      later.tile += GROUPS_AT_ONCE;
      prefetchTile(later, work->in);
    }
    // A persistent group draws its next ticket now, which hides the latency.
    const bool draws = job.persistent.active && last && job.me == 0;
    const uint ticket = draws ? nextTicket(job.persistent) : 0;
    stagesOutward(job, outward);
    if (draws) job.persistent.state->ticket = ticket;
    if (readsLastStageAhead(job.pass) && last) break;
    syncGroup();
  }

  if (slicesOf(job.pass) > 1) job.me = freshLocalId();
  if (readsLastStageAhead(job.pass)) {
    preloadLastStage(job);
    syncGroup();
  }
  if (REUSES_ROWS && shuttles && job.me == 0) postAck(shuttle);
  if (outward) storeTile(job, work->out, held);
}

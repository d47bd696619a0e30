// Many squarings in one launch, each a carry pass and then a tail pass, by groups that stay and take job after job.

#include "passes/carry_job.cl"
#include "passes/tail_job.cl"

typedef struct {
  global uchar* data;
  Tables tables;
  global uint* control;
  Tile tile;
  local uint* nextTicket;
  uint firstTicket, firstDone;  // where the counters stood at the launch
  uint stagger;
} Launch;

FN uint drawTicket(Launch launch) { return atomic_inc(launch.control + NEXT_TICKET); }
FN uint ticketsOf(Pass pass) { return pass == CARRY_PASS ? CARRY_TICKETS : TAIL_JOBS; }
FN Job jobOf(Launch launch, Pass pass, uint ticket) {
  return (Job){pass, pass == CARRY_PASS ? tileOfTicket(ticket) : ticket, freshLocalId(), launch.tile, launch.tables};
}

// Does one job of the pass whose tickets begin at `start`. Returns the next ticket, drawn early to hide its latency.
FN uint runJob(Launch launch, Pass pass, uint start, uint ticket, Step step, float* worst) {
  const Job job = jobOf(launch, pass, ticket - start);
  stagesInward(job, launch.data, true);
  if (pass == CARRY_PASS) {
    const CarryWork work = {0, ticket - start, step, launch.data, launch.data, launch.control};
    *worst = fmax(*worst, carryInnerStage(job, work));
  } else {
    tailInnerStage(job, (TailWork){SQUARE | TO_LINES});
  }
  expectLaterJob(job, launch.data);
  const uint drawn = job.me == 0 ? drawTicket(launch) : 0;
  stagesOutward(job, true);
  if (job.me == 0) *launch.nextTicket = drawn;
  syncGroup();
  const uint next = *launch.nextTicket - launch.firstTicket;
  if (pass == TAIL_PASS || ticket > start) lastOuterStage(job, launch.data);
  return next;
}

// Does this group's jobs of a pass, then waits until the other groups have done theirs.
FN uint runPass(Launch launch, Pass pass, uint start, uint ticket, Step step, float* worst) {
  const uint end = start + ticketsOf(pass);
  uint done = 0;
  // Groups that start together would all load at once and all compute at once.
  if (ticket < end && ticket - start >= COMPUTE_UNITS) pause((ticket - start) / COMPUTE_UNITS * launch.stagger);
  for (; ticket < end; ++done) ticket = runJob(launch, pass, start, ticket, step, worst);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (freshLocalId() == 0) {
    if (done > 0) releaseAdd(launch.control + JOBS_DONE, done);
    for (uint turns = 0; peek(launch.control + JOBS_DONE) - launch.firstDone < end && keepWaiting(launch.control, &turns);) {
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return ticket;
}

// Carry i triples if bit i of `triples` is set, and subtracts 2^bit, where `bit` follows a Lucas-Lehmer shift.
KERNEL(THREADS)
squareMany(global uchar* data, global const ulong2* restrict tables, global uint* control, uint squarings,
           uint firstTicket, uint firstDone, uint stagger, ulong triples, uint bit) {
  DECLARE_TILE(tile, TILE_ELEMS);
  local uint nextTicket, risk;
  const Launch launch = {data, tables, control, tile, &nextTicket, firstTicket, firstDone, stagger};
  if (freshLocalId() == 0) nextTicket = drawTicket(launch), risk = 0;
  syncGroup();
  uint ticket = nextTicket - firstTicket;
  float worst = 0;
  for (uint i = 0; i < squarings; ++i) {
    const uint start = i * (CARRY_TICKETS + TAIL_JOBS);
    const Step step = builtStep(triples >> i & 1 ? 3 : 1, bit);
    ticket = runPass(launch, CARRY_PASS, start, ticket, step, &worst);
    ticket = runPass(launch, TAIL_PASS, start + CARRY_TICKETS, ticket, step, &worst);
    if (bit != NO_BIT) bit = (2 * (ulong)bit + EXPONENT - 1) % EXPONENT;
  }
  if (WATCH) reportRisk(control, &risk, worst);
}

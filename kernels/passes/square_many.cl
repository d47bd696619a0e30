// Many squarings in one launch, each a carry pass and then a tail pass, by groups that stay and take job after job.

#include "passes/carry_job.cl"
#include "passes/tail_job.cl"

// What a group remembers between jobs. Registers are too scarce for it.
typedef struct {
  uint ticket, jobsDone, risk, bit;
  uint pass, start;  // how many are done, and the first ticket of this one
} Memory;

typedef struct {
  global uchar* data;
  Tables tables;
  global uint* control;
  Tile tile;
  local Memory* memory;
  uint doneAtTicket;  // what JOBS_DONE reads when all jobs below ticket 0 are done
  uint stagger;
} Launch;

FN uint jobsOf(Pass pass) { return pass == CARRY_PASS ? CARRY_JOBS : TAIL_JOBS; }

// Does job `number` of the pass whose tickets begin at `start`, and draws the next ticket early to hide its latency.
FN void runJob(Launch launch, Pass pass, uint start, uint number, Step step, float* worst) {
  const Job job = {pass, pass == CARRY_PASS ? tileOfJob(number) : number, freshLocalId(), launch.tile, launch.tables};
  const Mail mail = {launch.control, number, start + number};
  if (pass == CARRY_PASS) {
    *worst = fmax(*worst, carryInward(job, (CarryWork){0, mail, step, launch.data, launch.data}));
  } else {
    loadTile(job, launch.data, true);
    stagesInward(job, true);
    tailInnerStage(job, (TailWork){SQUARE | TO_LINES});
  }
  expectLaterJob(job, launch.data);
  const uint next = job.me == 0 ? atomic_inc(launch.control + NEXT_TICKET) : 0;
  stagesOutward(job, true);
  if (job.me == 0) {
    launch.memory->ticket = next;
    ++launch.memory->jobsDone;
  }
  syncGroup();
  if (REUSES_ROWS && pass == CARRY_PASS && job.me == 0) postReceipt(mail);
  if (pass == TAIL_PASS || number > 0) lastOuterStage(job, launch.data);
}

FN void awaitJobsBelow(Launch launch, uint ticket) {
  global uint* counter = launch.control + JOBS_DONE;
  if (launch.memory->jobsDone > 0) releaseAdd(counter, launch.memory->jobsDone);
  launch.memory->jobsDone = 0;
  for (uint turns = 0;
       (int)(peek(counter) - launch.doneAtTicket - ticket) < 0 && keepWaiting(launch.control, &turns);) {
  }
}

// Does this group's jobs of the pass whose tickets begin at `start`.
FN void runJobs(Launch launch, Pass pass, uint start, Step step, float* worst) {
  uint number = launch.memory->ticket - start;
  // Groups that start together would all load at once and all compute at once.
  if (number >= COMPUTE_UNITS && number < jobsOf(pass)) pause(number / COMPUTE_UNITS * launch.stagger);
  for (; number < jobsOf(pass); number = launch.memory->ticket - start) {
    runJob(launch, pass, start, number, step, worst);
  }
}

// Carry i triples if bit i of `triples` is set, and subtracts 2^bit, where `bit` follows a Lucas-Lehmer shift.
// The two counters stand at `firstTicket` and `firstDone`.
KERNEL(THREADS)
squareMany(global uchar* data, global const ulong2* restrict tables, global uint* control, uint squarings,
           uint firstTicket, uint firstDone, uint stagger, ulong triples, uint bit) {
  DECLARE_TILE(tile, TILE_ELEMS);
  local Memory memory;
  const Launch launch = {data, tables, control, tile, &memory, firstDone - firstTicket, stagger};
  if (freshLocalId() == 0) memory = (Memory){atomic_inc(control + NEXT_TICKET), 0, 0, bit, 0, firstTicket};
  syncGroup();
  float worst = 0;
  while (memory.pass < 2 * squarings) {
    const Step step = builtStep(triples >> memory.pass / 2 & 1 ? 3 : 1, memory.bit);
    if (memory.pass % 2 == 0) {
      runJobs(launch, CARRY_PASS, memory.start, step, &worst);
      if (AHEAD & 4)
        expectTile((Job){TAIL_PASS, memory.ticket - memory.start - CARRY_JOBS, freshLocalId(), tile, tables}, data);
    } else {
      runJobs(launch, TAIL_PASS, memory.start, step, &worst);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (freshLocalId() == 0) {
      const bool carried = memory.pass++ % 2 == 0;
      memory.start += carried ? CARRY_JOBS : TAIL_JOBS;
      if (step.bit != NO_BIT && carried) memory.bit = (2 * (ulong)step.bit + EXPONENT - 1) % EXPONENT;
      awaitJobsBelow(launch, memory.start);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  if (WATCH) reportRisk(control, &memory.risk, worst);
}

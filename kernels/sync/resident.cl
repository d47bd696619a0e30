// Groups that stay through many passes. A pass needs all of the one before it, so the groups count the jobs that they
// have done, and the first job of each waits for that count. The early jobs of a pass have a count of their own: what
// they wrote is loaded during that wait.
#pragma once

#include "sync/shuttle.cl"

// What a group remembers between jobs. Registers are too scarce for it.
typedef struct {
  uint ticket;
  uint passes, start;      // how many are done, and the first ticket of this one
  uint jobsDue, earlyDue;  // what the two counts are when those passes are done
  uint ownJobs, ownEarly;  // what the group has yet to add to them
  uint hasFixedJobs;       // see allAnswerRollCall
  uint word, remainder;    // a Lucas-Lehmer step subtracts 2^b, where b N = word * p + remainder
} GroupState;

typedef struct {
  bool stays;  // else the rest is unused
  global uint* control;
  local GroupState* state;
  uint stagger;  // in nanoseconds
  bool isFirstJob;
} Resident;

FN uint earlyJobsOf(Pass pass) { return pass == CARRY_PASS ? CARRY_EARLY_JOBS : TAIL_EARLY_JOBS; }
FN uint jobNumber(Resident group) { return group.state->ticket - group.state->start; }

// If all groups of a launch run at once, none can wait for one that has not started. They then need no tickets, and
// each takes the jobs that its number says. The last to arrive or the first to lose patience decides that for all.
FN bool allAnswerRollCall(global uint* control, bool isLast, uint serial) {
  const uint patience = SPIN_LIMIT >> 15;
  for (uint turns = 0;; ++turns) {
    const uint seen = loadRelaxed(control + ROLL_CALL);
    if (seen - serial <= 1) return seen != serial;
    if (isLast || turns >= patience) atomic_cmpxchg(control + ROLL_CALL, seen, serial + isLast);
  }
}

FN uint nextTicket(Resident group) {
  if (group.state->hasFixedJobs) return group.state->ticket + get_num_groups(0);
  return atomic_inc(group.control + NEXT_TICKET);
}

// Whether input r of every outer butterfly comes from early jobs of the other pass.
FN bool isWrittenEarly(Pass pass, uint r) {
  const uint radix = radixOf(pass, 0), stride = strideOf(pass, 0);
  if (pass == CARRY_PASS) return (min(r, radix - 1 - r) + 1) * stride / TAIL_PAIRS < TAIL_EARLY_JOBS;
  return r > 0 && (r + 1) * stride <= CARRY_EARLY_JOBS * linesOf(CARRY_PASS);  // tile 0 is written last
}

// Acquiring empties the L1 cache, which would slow the unit's other groups while they have jobs to do. So the count is
// watched without it until at most `few` jobs are missing.
FN void awaitCount(global uint* control, uint counter, uint due, int few) {
  uint turns = 0;
  for (int missing; (missing = due - loadAcquire(control + counter)) > 0 && keepWaiting(control, &turns);) {
    while (missing > few && keepWaiting(control, &turns)) missing = due - loadRelaxed(control + counter);
  }
}

// Groups that start together would all load at once and all compute at once.
FN void staggerStart(uint job, uint nanoseconds) {
  if (job >= COMPUTE_UNITS && job < GROUPS_AT_ONCE) pause(job / COMPUTE_UNITS * nanoseconds);
}

// For all work-items, before the loads that are not early.
FN void awaitPreviousPass(Resident group, uint me) {
  if (!group.stays || !group.isFirstJob) return;
  // Acquiring at every look saves the last one, and hardly slows a lone neighbour that has preloaded.
  const int few = PRELOAD && TAIL_JOBS <= 2 * COMPUTE_UNITS ? INT_MAX : min((uint)GROUPS_AT_ONCE, TAIL_JOBS) / 4;
  if (me == 0) awaitCount(group.control, JOBS_DONE, group.state->jobsDue, few);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  staggerStart(jobNumber(group), group.stagger);
}

FN void releaseEarlyJobs(Resident group) {
  if (group.state->ownEarly > 0) releaseAdd(group.control + EARLY_JOBS_DONE, group.state->ownEarly);
  group.state->ownEarly = 0;
}

// For one work-item, after the first barrier of a job: the stores of the group's earlier jobs lie before that.
FN void countJob(Resident group, Pass pass, uint number) {
  ++group.state->ownJobs;
  if (number < earlyJobsOf(pass)) {
    ++group.state->ownEarly;
  } else if (earlyJobsOf(pass) > 0) {
    releaseEarlyJobs(group);
  }
}

// For the same work-item, after a barrier that follows the group's last job of the pass.
FN void finishPass(Resident group, Pass pass) {
  local GroupState* state = group.state;
  if (state->ownJobs > 0) releaseAdd(group.control + JOBS_DONE, state->ownJobs);
  state->ownJobs = 0;
  ++state->passes;
  state->start += jobsOf(pass);
  state->jobsDue += jobsOf(pass);
  if (state->hasFixedJobs) state->ticket = state->start + get_group_id(0);
  if (earlyJobsOf(pass) == 0) return;
  releaseEarlyJobs(group);
  state->earlyDue += earlyJobsOf(pass);
  awaitCount(group.control, EARLY_JOBS_DONE, state->earlyDue, 0);
}

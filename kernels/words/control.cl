// What the groups of a launch share: status for the host, and tickets.
//
// A group takes each job by ticket and waits only for lower tickets, which running groups hold, so the order in which
// groups start does not matter. Every wait is bounded all the same, and a time-out is reported to the host.
#pragma once

#include "words/carry.cl"

// Indices into the control buffer. The counters have cache lines of their own.
enum { WORST_RISK = 0, TIMED_OUT = 1, NON_ZERO = 2 /* and 3 */, NEXT_TICKET = 32, JOBS_DONE = 64, RECEIPTS = 128 };

FN void reportOverflow(global uint* control) { atomic_max(control + WORST_RISK, as_uint(0.5f)); }

// Every work-item of the group calls this; `shared` has been 0 since an earlier barrier.
FN void reportRisk(global uint* control, local uint* shared, float worst) {
  atomic_max(shared, as_uint(riskOf(worst)));
  syncGroup();
  if (get_local_id(0) == 0) atomic_max(control + WORST_RISK, *shared);
}

// Counts one turn of a wait. After one time-out, the others end early.
FN bool keepWaiting(global uint* control, uint* turns) {
  if (++*turns % 1024 != 0) return true;
  if (*turns >= SPIN_LIMIT) post(control + TIMED_OUT, 1);
  return peek(control + TIMED_OUT) == 0;
}

// What the groups of a launch share: status for the host, tickets, and mailboxes for carries.
//
// A group takes each job by ticket and waits only for lower tickets, which running groups hold, so the order in which
// groups start does not matter. Every wait is bounded all the same, and a time-out is reported to the host.
#pragma once

#include "words/carry.cl"

// Indices into the control buffer. The counters have cache lines of their own.
enum { WORST_RISK = 0, TIMED_OUT = 1, NON_ZERO = 2 /* and 3 */, NEXT_TICKET = 32, JOBS_DONE = 64, FIRST_JOB_READ = 96, MAIL = 128 };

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

// A mailbox holds 0 until its letter arrives, so the letter is its own signal and needs no fence. Its reader empties
// it. A long carry travels as two letters of 31 bits.
#define LETTERS (CARRY_BITS / 32)
#define STAMP 0x80000000u
#define SECOND_LETTER (WORDS / 4)

FN global uint* mailbox(global uint* control, uint index) { return control + MAIL + index; }

FN void sendCarry(global uint* box, Carry carry) {
  if (LETTERS == 1) {
    post(box, max((uint)carry ^ STAMP, 1u));
  } else {
    post(box, (uint)carry | STAMP);
    post(box + SECOND_LETTER, (uint)(carry >> 31) | STAMP);
  }
}

// From `count` mailboxes: `first`, then `second` and every `step`-th after it.
FN void receiveCarries(global uint* control, global uint* first, global uint* second, uint step, uint count,
                       Carry* carries) {
#define BOX(i) (((i) < LETTERS ? first : second + ((i) / LETTERS - 1) * step) + (i) % LETTERS * SECOND_LETTER)
  uint letters[2 * MAX_INNER], turns = 0, least;
  do {
    least = ~0u;
    UNROLL for (uint i = 0; i < count * LETTERS; ++i) letters[i] = peek(BOX(i));
    UNROLL for (uint i = 0; i < count * LETTERS; ++i) least = min(least, letters[i]);
  } while (least == 0 && keepWaiting(control, &turns));
  UNROLL for (uint i = 0; i < count * LETTERS; ++i) post(BOX(i), 0);
  UNROLL for (uint i = 0; i < count; ++i) {
    const uint low = letters[i * LETTERS] ^ STAMP, high = letters[i * LETTERS + LETTERS - 1];
    carries[i] = LETTERS == 1 ? (int)low : (long)((int)(high << 1) >> 1) * STAMP + low;
  }
}

FN void receiveSignal(global uint* control, uint index) {
  for (uint turns = 0; peek(control + index) == 0 && keepWaiting(control, &turns);) {
  }
  post(control + index, 0);
}

// How carries travel from one job of the carry pass to the next, within a launch.
//
// A mailbox holds 0 until its letter arrives, so the letter is its own signal and needs no fence. Its reader takes it
// out. Job j writes to row j of the mailboxes, modulo MAIL_ROWS: rows that are soon used again stay in the cache.
#pragma once

#include "words/control.cl"

// The first lines need the carries of the last. So job 0 only sends its own, and one more job does those lines again.
#define CARRY_JOBS (CARRY_TILES + 1)
FN uint tileOfJob(uint number) { return number == CARRY_TILES ? 0 : number; }

typedef struct {
  global uint* control;
  uint number;  // of the job in its pass
  uint ticket;
} Mail;

// A long carry travels as two letters of 31 bits.
#define LETTERS (CARRY_BITS / 32)
#define STAMP 0x80000000u
#define SECOND_LETTER (MAIL_ROWS * CARRY_PAIRS * lengthOf(CARRY_PASS))

// For the quad at `place` in a pair of lines.
FN global uint* mailbox(Mail mail, uint number, uint pair, uint place) {
  return mail.control + MAIL_AT + ((number % MAIL_ROWS * CARRY_PAIRS + pair) * lengthOf(CARRY_PASS) + place);
}

// A job's receipt says that it has read its tile and its mail. One work-item posts it, after a barrier.
FN void postReceipt(Mail mail) { post(mail.control + RECEIPTS + mail.number, mail.ticket + 1); }

// Of the job that many before this one.
FN bool hasReceipt(Mail mail, uint back) {
  return peek(mail.control + RECEIPTS + (mail.number - back)) == mail.ticket - back + 1;
}
FN void awaitReceipt(Mail mail, uint back) {
  for (uint turns = 0; !hasReceipt(mail, back) && keepWaiting(mail.control, &turns);) {
  }
}

#define REUSES_ROWS (MAIL_ROWS < CARRY_JOBS)

// `quad` is output 0 of an inner butterfly. With `hasNote`, one more letter goes along: two bits for each carry.
FN void sendCarries(Mail mail, Quad quad, const RunningCarry* carries, bool hasNote, uint note) {
  const uint pair = quad.pair % CARRY_PAIRS;
  if (mail.number == (pair == CARRY_PAIRS - 1 ? CARRY_TILES : 0)) return;
  if (hasNote) post(mailbox(mail, mail.number, pair, quad.block) + SECOND_LETTER, max(note, 1u));
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    global uint* box = mailbox(mail, mail.number, pair, quad.block) + r * innerBlocks(CARRY_PASS);
    const Carry carry = carries[r];
    if (WATCH && carry != carries[r]) reportOverflow(mail.control);
    if (LETTERS == 1) {
      post(box, max((uint)carry ^ STAMP, 1u));
    } else {
      post(box, (uint)carry | STAMP);
      post(box + SECOND_LETTER, (uint)(carry >> 31) | STAMP);
    }
  }
}

FN bool anyMissing(const uint* letters, uint count) {
  uint least = letters[0];
  UNROLL for (uint i = 1; i < count; ++i) least = min(least, letters[i]);
  return least == 0;
}

// Not for job 0. Returns the note.
FN uint receiveCarries(Mail mail, Quad quad, Carry* carries, bool hasNote) {
  const int radix = innerRadix(CARRY_PASS), blocks = innerBlocks(CARRY_PASS), count = radix * LETTERS;
  const uint pair = quad.pair % CARRY_PAIRS,
             place = indexBefore((Quad){quad.pair, quad.block, 1}) % lengthOf(CARRY_PASS);
  global uint* second = mailbox(mail, mail.number - (pair == 0), (pair + CARRY_PAIRS - 1) % CARRY_PAIRS, place);
  // Only the very first quad has its predecessor at the other end.
  const bool wraps = quad.pair == 0 && quad.block == 0;
  global uint* first = second + (wraps ? radix - 1 : -1) * blocks;
  global uint* noteBox = (wraps ? second : first) + SECOND_LETTER;
#define BOX(i) (((i) < LETTERS ? first : second + ((i) / LETTERS - 1) * blocks) + (i) % LETTERS * SECOND_LETTER)
  // Looking is quicker than taking, but only a taken letter is known to be gone when the receipt goes out.
#define OPEN(box) (REUSES_ROWS ? take(box) : peek(box))

  uint letters[2 * MAX_INNER];
  UNROLL for (int i = 0; i < count; ++i) letters[i] = OPEN(BOX(i));
  uint note = hasNote ? OPEN(noteBox) : 1;
  for (uint turns = 0; (anyMissing(letters, count) || note == 0) && keepWaiting(mail.control, &turns);) {
    if (note == 0) note = OPEN(noteBox);
    UNROLL for (int i = 0; i < count; ++i) {
      if (!REUSES_ROWS || letters[i] == 0) letters[i] = OPEN(BOX(i));
    }
  }
  UNROLL for (int i = 0; i < count; ++i) {
    if (!REUSES_ROWS) post(BOX(i), 0);
  }
  if (hasNote && !REUSES_ROWS) post(noteBox, 0);
  UNROLL for (int r = 0; r < radix; ++r) {
    const uint low = letters[r * LETTERS] ^ STAMP, high = letters[r * LETTERS + LETTERS - 1];
    carries[r] = LETTERS == 1 ? (int)low : (long)((int)(high << 1) >> 1) * STAMP + low;
  }
  return wraps ? note << 2 | note >> (2 * radix - 2) : note;
}

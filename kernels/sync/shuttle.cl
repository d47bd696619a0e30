// The carry shuttle: how carries travel from one job of the carry pass to the next, within a launch.
//
// A shuttle word holds 0 until its carry arrives, so the carry is its own signal and needs no fence. Its reader clears
// it. Job j writes to row j, modulo SHUTTLE_ROWS: rows that are soon used again stay in the cache.
#pragma once

#include "fft/layout.cl"
#include "sync/control.cl"
#include "words/carry.cl"
#include "words/quads.cl"

// The first lines need the carries of the last. So job 0 only sends its own, and one more job does those lines again.
FN uint jobsOf(Pass pass) { return tilesOf(pass) + (pass == CARRY_PASS); }
FN uint tileOfJob(Pass pass, uint job) { return job == tilesOf(pass) ? 0 : job; }

typedef struct {
  global uint* control;
  uint job;
  uint serial;  // of the pass: never 0, nor that of the pass before
  uint offset;  // in a batch, of this residue's acks and shuttle
} Shuttle;

// A short carry is offset by VALID_BIT. A long one travels in two planes, as 31 bits each with that bit set.
#define VALID_BIT 0x80000000u
#define PLANES (CARRY_BITS / 32)
#define SECOND_PLANE (SHUTTLE_ROWS * CARRY_PAIRS * lengthOf(CARRY_PASS))
#define REUSES_ROWS (SHUTTLE_ROWS < jobsOf(CARRY_PASS))

// For the quad at `place` in a pair of lines.
FN global uint* shuttleWord(Shuttle shuttle, uint job, uint pair, uint place) {
  return shuttle.control + SHUTTLE_AT +
         (shuttle.offset + (job % SHUTTLE_ROWS * CARRY_PAIRS + pair) * lengthOf(CARRY_PASS) + place);
}

// A job's ack says that it has read its tile and its carries. One work-item posts it, after a barrier.
FN void postAck(Shuttle shuttle) {
  storeRelaxed(shuttle.control + ACKS + (shuttle.offset + shuttle.job), shuttle.serial);
}

// Of the job that many before this one.
FN uint readAck(Shuttle shuttle, uint back) {
  return loadRelaxed(shuttle.control + ACKS + (shuttle.offset + shuttle.job - back));
}
FN void awaitAck(Shuttle shuttle, uint back) {
  for (uint turns = 0; readAck(shuttle, back) != shuttle.serial && keepWaiting(shuttle.control, &turns);) {
  }
}

FN uint checksumOf(Carry carry) { return PLANES == 1 ? carry : (uint)carry + (uint)((long)carry >> 32); }

// `quad` is output 0 of an inner butterfly. With `hasExtra` one more word goes along, with two bits for each carry.
FN void sendCarries(Shuttle shuttle, Quad quad, const Carry* carries, bool hasExtra, uint extra, Tally* tally) {
  const uint pair = quad.pair % CARRY_PAIRS;
  if (shuttle.job == (pair == CARRY_PAIRS - 1 ? CARRY_TILES : 0)) return;
  global uint* first = shuttleWord(shuttle, shuttle.job, pair, quad.block);
  if (hasExtra) storeRelaxed(first + SECOND_PLANE, max(extra, 1u));
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    global uint* word = first + r * innerBlocks(CARRY_PASS);
    const Carry carry = carries[r];
    tally->carrySum += checksumOf(carry);
    if (PLANES == 1) {
      storeRelaxed(word, max((uint)carry ^ VALID_BIT, 1u));
    } else {
      storeRelaxed(word, (uint)carry | VALID_BIT);
      storeRelaxed(word + SECOND_PLANE, (uint)(carry >> 31) | VALID_BIT);
    }
  }
}

FN bool anyMissing(const uint* words, uint count) {
  uint least = words[0];
  UNROLL for (uint i = 1; i < count; ++i) least = min(least, words[i]);
  return least == 0;
}

// Looking is quicker than taking, but only a word that was taken is known to be clear when the ack goes out.
FN uint readShuttle(global uint* word) { return REUSES_ROWS ? takeRelaxed(word) : loadRelaxed(word); }

// Not for job 0. Returns the extra word.
FN uint receiveCarries(Shuttle shuttle, Quad quad, Carry* carries, bool hasExtra, Tally* tally) {
  const int radix = innerRadix(CARRY_PASS), blocks = innerBlocks(CARRY_PASS), count = radix * PLANES;
  const uint pair = quad.pair % CARRY_PAIRS,
             place = indexBefore((Quad){quad.pair, quad.block, 1}) % lengthOf(CARRY_PASS);
  global uint* second = shuttleWord(shuttle, shuttle.job - (pair == 0), (pair + CARRY_PAIRS - 1) % CARRY_PAIRS, place);
  // Only the very first quad has its predecessor at the other end.
  const bool wraps = quad.pair == 0 && quad.block == 0;
  global uint* first = second + (wraps ? radix - 1 : -1) * blocks;
  global uint* extraWord = (wraps ? second : first) + SECOND_PLANE;
#define WORD(i) (((i) < PLANES ? first : second + ((i) / PLANES - 1) * blocks) + (i) % PLANES * SECOND_PLANE)

  uint words[2 * MAX_INNER_RADIX];
  UNROLL for (int i = 0; i < count; ++i) words[i] = readShuttle(WORD(i));
  uint extra = hasExtra ? readShuttle(extraWord) : 1;
  for (uint turns = 0; (anyMissing(words, count) || extra == 0) && keepWaiting(shuttle.control, &turns);) {
    // All are read again, side by side. One that was taken before now gives 0.
    if (hasExtra) extra |= readShuttle(extraWord);
    UNROLL for (int i = 0; i < count; ++i) words[i] = (REUSES_ROWS ? words[i] : 0) | readShuttle(WORD(i));
  }
  UNROLL for (int i = 0; i < count; ++i) {
    if (!REUSES_ROWS) storeRelaxed(WORD(i), 0);
  }
  if (hasExtra && !REUSES_ROWS) storeRelaxed(extraWord, 0);
  UNROLL for (int r = 0; r < radix; ++r) {
    const uint low = words[r * PLANES] ^ VALID_BIT, high = words[r * PLANES + PLANES - 1];
    carries[r] = PLANES == 1 ? (int)low : (long)((int)(high << 1) >> 1) * VALID_BIT + low;
    tally->carrySum -= checksumOf(carries[r]);
  }
  return wraps ? extra << 2 | extra >> (2 * radix - 2) : extra;
}

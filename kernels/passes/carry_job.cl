// The inner stage of the carry pass: finish the inverse transform, round, carry, weigh, begin the forward transform.
#pragma once

#include "fft/stages.cl"
#include "words/mail.cl"

// A pass can start from words, or end in them. Two such passes are the path on which no group waits for another.
enum { FROM_WORDS = 1, TO_WORDS = 2 };

// What happens to a product before its carry: times `factor`, less 2^`bit`.
#define NO_BIT 0xffffffffu
typedef struct {
  uint factor, bit;
} Step;

typedef struct {
  uint mode;
  Mail mail;
  Step step;
  global const uchar* in;
  global uchar* out;
} CarryWork;

// Weights are Elems with the inverse as the imaginary part. These are for each word of an inner butterfly, relative to
// its first.
constant ulong WEIGHT_LIST[] = {WEIGHTS};

// The weight of the sum of two fractions, which is halved if the sum wraps.
FN Elem joinBoth(Elem a, Elem b, int wraps) {
  return (Elem)(joinWeights(a.re, b.re, -wraps), joinWeights(a.im, b.im, wraps));
}

// The first word of an inner butterfly.
typedef struct {
  Quad quad;
  uint fraction;
  Elem weight;
} Origin;

FN Origin originOf(Job job, uint b) {
  const Quad quad = {job.index * CARRY_PAIRS + b % CARRY_PAIRS, b / CARRY_PAIRS, 0};
  const uint sum = fractionOf(4 * quad.pair) + fractionOf(2 * HEIGHT * rowOfBlock(quad.block));
  const Elem weight = joinBoth(readNote(job, b % CARRY_PAIRS, LINE_WEIGHT_AT),
                               tableElem(job.tables, quad.block, BLOCK_WEIGHTS_AT), sum >= WORDS);
  return (Origin){quad, min(sum, sum - WORDS), weight};
}
FN Quad quadOf(Origin origin, uint r) { return (Quad){origin.quad.pair, origin.quad.block, r}; }
FN uint distanceOf(uint r) { return 2 * HEIGHT * innerBlocks(CARRY_PASS) * r; }

FN Elem weightOf(Origin origin, uint r, uint q) {
  return joinBoth(origin.weight, constantElem(WEIGHT_LIST, 4 * r + q), wrapsAt(origin.fraction, distanceOf(r) + q));
}

FN void subtractBit(Origin origin, uint bit, Word words[][4], RunningCarry* carries) {
  const uint word = wordOfBit(bit);
  const Quad target = quadOfWord(word);
  if (target.pair != origin.quad.pair || target.block != origin.quad.block) return;
  const Word amount = (Word)1 << (bit - firstBitOf(word));
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    UNROLL for (uint q = 0; q < 4; ++q) words[r][q] -= r == target.r && q == word % 4 ? amount : 0;
    carries[r] += balance(words[r], 0, 4, origin.fraction, distanceOf(r));
  }
}

// Leaves each quad carried by itself, with the carry out of it. Returns the worst risk, for riskOf.
FN float roundQuads(Job job, uint b, Origin origin, Step step, Word words[][4], RunningCarry* carries) {
  float worst = 0;
  UNROLL for (uint which = 0; which < 2; ++which) {
    Elem u[MAX_INNER], w[MAX_INNER];
    firstInnerStage(job, b, which, u, w);
    UNROLL for (uint i = 0; i < 2 * innerRadix(CARRY_PASS); ++i) {
      const uint r = i / 2, q = 2 * which + i % 2;
      Coefficient c = coefficientOf(i % 2 ? u[r].im : u[r].re, weightOf(origin, r, q).im);
      // fmax passes over a NaN. One spreads over its whole line, so the first coefficient stands for all.
      worst = fmax(worst, i == 0 && isnan(c.risk) ? INFINITY : c.risk);
      c.low *= LATE_TRIPLE ? 1 : step.factor;
      c.high *= LATE_TRIPLE ? 1 : step.factor;
      if (q == 0) carries[r] = 0;
      words[r][q] = takeWord(c, bitsAt(origin.fraction, distanceOf(r) + q), carries + r);
    }
  }
  if (step.bit != NO_BIT) subtractBit(origin, step.bit, words, carries);
  return worst;
}

// With LATE_TRIPLE, three times a carry would not fit a letter. So the sender triples only its words, and notes what
// they then carry, from -2 to 1; the receiver triples the carries.
FN uint tripleWords(Origin origin, Word words[][4]) {
  uint note = 0;
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    UNROLL for (uint q = 0; q < 4; ++q) words[r][q] *= 3;
    note |= (uint)(balance(words[r], 0, 4, origin.fraction, distanceOf(r)) + 2) << 2 * r;
  }
  return note;
}
FN void tripleCarries(Origin origin, uint note, Word words[][4], Carry* carries) {
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    Word low = 0;
    words[r][1] += 3 * balance(&low, carries[r], 1, origin.fraction, distanceOf(r));
    carries[r] = 3 * low + (int)(note >> 2 * r & 3) - 2;
  }
}

FN void weighLine(Job job, uint b, Origin origin, uint which, Word words[][4]) {
  Elem u[MAX_INNER];
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    u[r] = (Elem)(weigh(words[r][2 * which], weightOf(origin, r, 2 * which).re),
                  weigh(words[r][2 * which + 1], weightOf(origin, r, 2 * which + 1).re));
  }
  secondInnerStage(job, b, which, u);
}

// Returns the worst risk, for riskOf.
FN float carryInnerStage(Job job, CarryWork work) {
  const uint radix = innerRadix(CARRY_PASS);
  const bool triplesLate = LATE_TRIPLE && work.step.factor == 3;
  float worst = 0;
  FOR_EACH_BUTTERFLY (b, innerShare(job)) {
    const Origin origin = originOf(job, b);
    Word words[MAX_INNER][4];
    Carry in[MAX_INNER];
    if (work.mode & FROM_WORDS) {
      UNROLL for (uint r = 0; r < radix; ++r) in[r] =
          readQuad((global const Word*)work.in, quadOf(origin, r), words[r]);
    } else {
      RunningCarry out[MAX_INNER];
      worst = fmax(worst, roundQuads(job, b, origin, work.step, words, out));
      if (work.mode & TO_WORDS) {
        UNROLL for (uint r = 0; r < radix; ++r) {
          writeQuad((global Word*)work.out, quadIndex(quadOf(origin, r)), words[r], out[r]);
        }
        continue;
      }
      sendCarries(work.mail, origin.quad, out, triplesLate, triplesLate ? tripleWords(origin, words) : 0);
      if (work.mail.number == 0) continue;
    }
    // A carry that ends in the first line leaves the second to be done while it travels.
    if (CARRY_DEPTH == 1) weighLine(job, b, origin, 1, words);
    const uint note = work.mode & FROM_WORDS ? 0 : receiveCarries(work.mail, origin.quad, in, triplesLate);
    if (triplesLate) tripleCarries(origin, note, words, in);
    UNROLL for (uint r = 0; r < radix; ++r) absorb(words[r], in[r], origin.fraction, distanceOf(r));
    weighLine(job, b, origin, 0, words);
    if (CARRY_DEPTH > 1) weighLine(job, b, origin, 1, words);
  }
  return worst;
}

// From the job's start to the end of its inner stage. Returns the worst risk, for riskOf.
FN float carryInward(Job job, CarryWork work) {
  const Mail mail = work.mail;
  const bool active = !(work.mode & FROM_WORDS), mails = work.mode == 0;
  // Two work-items look for the receipts of the two jobs that emptied this one's rows, while the tile loads.
  const bool mustWait =
      REUSES_ROWS && mails && job.me < 2 && mail.number >= MAIL_ROWS && !hasReceipt(mail, MAIL_ROWS - job.me);
  loadTile(job, work.in, active);
  if (mustWait) awaitReceipt(mail, MAIL_ROWS - job.me);
  stagesInward(job, active);
  if (mails && job.me == 0 && mail.number == 0) postReceipt(mail);
  const float worst = carryInnerStage(job, work);
  // The last job overwrites the tile that job 0 reads.
  if (mails && job.me == 0 && mail.number == CARRY_TILES) awaitReceipt(mail, CARRY_TILES);
  return worst;
}

// A kernel built for one kind of step has no code for the others.
FN Step builtStep(uint factor, uint bit) { return (Step){TRIPLES ? factor : 1, SUBTRACTS ? bit : NO_BIT}; }

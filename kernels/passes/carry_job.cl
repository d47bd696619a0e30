// The inner stage of the carry pass: finish the inverse transform, round, carry, weigh, begin the forward transform.
#pragma once

#include "fft/stages.cl"
#include "words/control.cl"

// A pass can start from words, or end in them. Two such passes are the path on which no group waits for another.
enum { FROM_WORDS = 1, TO_WORDS = 2 };

// What happens to a product before its carry: times `factor`, less 2^`bit`.
#define NO_BIT 0xffffffffu
typedef struct {
  uint factor, bit;
} Step;

typedef struct {
  uint mode;
  uint ticket;
  Step step;
  global const uchar* in;
  global uchar* out;
  global uint* control;
} CarryWork;

// The first lines need the carries of the last. So ticket 0 only sends its own, and one more ticket does them again.
#define CARRY_TICKETS (CARRY_TILES + 1)
FN uint tileOfTicket(uint ticket) { return ticket == CARRY_TILES ? 0 : ticket; }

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
      worst = fmax(worst, c.risk);
      c.low *= step.factor;
      c.high *= step.factor;
      if (q == 0) carries[r] = 0;
      words[r][q] = takeWord(c, bitsAt(origin.fraction, distanceOf(r) + q), carries + r);
    }
  }
  if (step.bit != NO_BIT) subtractBit(origin, step.bit, words, carries);
  return worst;
}

// Sends the carries out of the quads and, unless the ticket is 0, returns those into them.
FN void exchangeCarries(CarryWork work, uint b, Origin origin, const RunningCarry* out, Carry* in) {
  const uint radix = innerRadix(CARRY_PASS), blocks = innerBlocks(CARRY_PASS);
  const bool lastPair = b % CARRY_PAIRS == CARRY_PAIRS - 1;
  if (work.ticket != (lastPair ? CARRY_TILES : 0)) {
    UNROLL for (uint r = 0; r < radix; ++r) {
      sendCarry(mailbox(work.control, quadIndex(origin.quad)) + r * blocks, out[r]);
      if (WATCH && (Carry)out[r] != out[r]) reportOverflow(work.control);
    }
  }
  // The last ticket overwrites what the first one reads.
  if (b == 0 && work.ticket == 0) post(work.control + FIRST_JOB_READ, 1);
  if (b == 0 && work.ticket == CARRY_TILES) receiveSignal(work.control, FIRST_JOB_READ);

  UNROLL for (uint r = 0; r < radix; ++r) in[r] = 0;
  if (work.ticket == 0) return;
  // Only the very first quad has its predecessor at the other end.
  global uint* second = mailbox(work.control, indexBefore(quadOf(origin, 1)));
  const bool veryFirst = origin.quad.pair == 0 && origin.quad.block == 0;
  receiveCarries(work.control, second + (veryFirst ? (int)(radix - 1) : -1) * (int)blocks, second, blocks, radix, in);
}

FN void weighQuads(Job job, uint b, Origin origin, Word words[][4]) {
  UNROLL for (uint which = 0; which < 2; ++which) {
    Elem u[MAX_INNER];
    UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
      u[r] = (Elem)(weigh(words[r][2 * which], weightOf(origin, r, 2 * which).re),
                    weigh(words[r][2 * which + 1], weightOf(origin, r, 2 * which + 1).re));
    }
    secondInnerStage(job, b, which, u);
  }
}

// Returns the worst risk, for riskOf.
FN float carryInnerStage(Job job, CarryWork work) {
  const uint radix = innerRadix(CARRY_PASS);
  float worst = 0;
  FOR_EACH_BUTTERFLY(b, innerShare(job)) {
    const Origin origin = originOf(job, b);
    Word words[MAX_INNER][4];
    Carry in[MAX_INNER];
    if (work.mode & FROM_WORDS) {
      UNROLL for (uint r = 0; r < radix; ++r) in[r] = readQuad((global const Word*)work.in, quadOf(origin, r), words[r]);
    } else {
      RunningCarry out[MAX_INNER];
      worst = fmax(worst, roundQuads(job, b, origin, work.step, words, out));
      if (work.mode & TO_WORDS) {
        UNROLL for (uint r = 0; r < radix; ++r) {
          writeQuad((global Word*)work.out, quadIndex(quadOf(origin, r)), words[r], out[r]);
        }
        continue;
      }
      exchangeCarries(work, b, origin, out, in);
    }
    UNROLL for (uint r = 0; r < radix; ++r) absorb(words[r], in[r], origin.fraction, distanceOf(r));
    weighQuads(job, b, origin, words);
  }
  return worst;
}

// A kernel built for one kind of step has no code for the others.
FN Step builtStep(uint factor, uint bit) { return (Step){TRIPLES ? factor : 1, SUBTRACTS ? bit : NO_BIT}; }

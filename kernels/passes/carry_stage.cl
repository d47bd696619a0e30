// The inner stage of the carry pass: finish the inverse transform, round, carry, weigh, begin the forward transform.
#pragma once

#include "fft/stages.cl"
#include "sync/shuttle.cl"
#include "words/stored.cl"

// What happens to a product before its carry: times `factor`, less 2^`bit` in that word.
typedef struct {
  uint factor, word, bit;
} Step;

// A kernel built for one kind of step has no code for the others.
FN Step builtStep(uint factor, uint word, uint bit) {
  return (Step){TRIPLES ? factor : 1, SUBTRACTS ? word : NO_WORD, bit};
}

typedef struct {
  uint mode;
  Weights weights;
  Shuttle shuttle;
  Step step;
  Tally tally;
} CarryWork;

// The quads of one inner butterfly.
typedef struct {
  Quad quad;  // output 0
  FirstWord first;
  Word words[MAX_INNER_RADIX][4];
  uint moduloThree;  // what has gone into them, less what has come out, each at its place
} Quads;

FN Quad quadOf(const Quads* quads, uint r) { return (Quad){quads->quad.pair, quads->quad.block, r}; }

FN void countIn(Quads* quads, uint r, uint q, uint value) {
  quads->moduloThree += value * placeModuloThree(quads->first, r, q);
}
FN void countOutWords(Quads* quads, uint r, uint which) {
  UNROLL for (uint q = 2 * which; q < 2 * which + 2; ++q) countIn(quads, r, q, -quads->words[r][q]);
}

// One word a little out of balance does a transform no harm, but stored words must be balanced.
FN void subtractBit(Quads* quads, const CarryWork* work, Carry* carries) {
  if (work->step.word % (2 * HEIGHT) / 4 != quads->quad.pair) return;
  const Quad target = quadOfWord(work->step.word);
  if (target.block != quads->quad.block) return;
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    UNROLL for (uint q = 0; q < 4; ++q) {
      const Word amount = r == target.r && q == work->step.word % 4 ? (Word)1 << work->step.bit : 0;
      quads->words[r][q] -= amount;
      countIn(quads, r, q, -amount);
    }
    if (work->mode & TO_WORDS) carries[r] += balance(quads->words[r], 0, 0, 4, quads->first, r);
  }
}

// Rounds one line's two words of each quad, and takes the carries through them.
FN void roundLine(TileJob job, uint b, CarryWork* work, Quads* quads, uint which, Carry* carries) {
  Elem u[MAX_INNER_RADIX];
  InputTwiddles w;
  // Both lines have the same twiddles, but those of a large radix are better read again than held in registers.
  innerTwiddles(&w, job, which == 1 && innerRadix(CARRY_PASS) > 4 ? b + opaque(0) : b);
  innerStageInward(job, b, which, &w, u);
  UNROLL for (uint i = 0; i < 2 * innerRadix(CARRY_PASS); ++i) {
    const uint r = i / 2, q = 2 * which + i % 2;
    Coefficient c = coefficientOf(i % 2 ? u[r].im : u[r].re, weightAt(quads->first, r, q));
    // fmax passes over a NaN. One spreads over its whole line, so the first coefficient stands for all.
    work->tally.roundOff = fmax(work->tally.roundOff, i == 0 && isnan(c.roundOff) ? INFINITY : c.roundOff);
    c.value *= LATE_TRIPLE ? 1 : work->step.factor;
    countIn(quads, r, q, smallModuloThree(c.value));
    quads->words[r][q] = takeWord(c, bitsAt(quads->first, r, q), carries + r);
  }
  if (CHECKS) COMPUTE_NOW(work->tally.roundOff);
}

// Where one word absorbs a carry, each line can be carried by itself. The second then goes first, and its carries
// travel while the other is rounded. FP64 gains nothing by it.
#define SENDS_EARLY (!HAS_FP64 && ONLY_SQUARES && FIXED_MODE == 0 && CARRY_DEPTH == 1 && !LATE_TRIPLE)

// Leaves each quad carried by itself, with the carry out of it.
FN void roundQuads(TileJob job, uint b, CarryWork* work, Quads* quads, Carry* carries) {
  const uint radix = innerRadix(CARRY_PASS);
  Carry between[MAX_INNER_RADIX];
  UNROLL for (uint r = 0; r < radix; ++r) carries[r] = between[r] = 0;
  if (SENDS_EARLY) {
    roundLine(job, b, work, quads, 1, carries);
    sendCarries(work->shuttle, quads->quad, carries, false, 0, &work->tally);
    roundLine(job, b, work, quads, 0, between);
    UNROLL for (uint r = 0; r < radix; ++r) absorb(quads->words[r], between[r], 2, quads->first, r);
  } else {
    UNROLL for (uint which = 0; which < 2; ++which) roundLine(job, b, work, quads, which, carries);
  }
  if (work->step.word != NO_WORD) subtractBit(quads, work, carries);
  UNROLL for (uint r = 0; r < radix; ++r) countIn(quads, r, 4, -smallModuloThree(carries[r]));
}

// With LATE_TRIPLE the sender triples only its words. What they then carry, from -2 to 1, goes along as two extra bits
// for each quad, and the receiver adds it to three times the carry.
FN uint tripleWords(Quads* quads) {
  uint extra = 0;
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    UNROLL for (uint q = 0; q < 4; ++q) quads->words[r][q] *= 3;
    extra |= (uint)(balance(quads->words[r], 0, 0, 4, quads->first, r) + 2) << 2 * r;
  }
  return extra;
}
FN void tripleCarries(Quads* quads, uint extra, Carry* carries) {
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    Word low = 0;
    quads->words[r][1] += 3 * balance(&low, carries[r], 0, 1, quads->first, r);
    carries[r] = 3 * low + (int)(extra >> 2 * r & 3) - 2;
  }
}

FN void weighLine(TileJob job, uint b, Quads* quads, uint which) {
  Elem u[MAX_INNER_RADIX];
  UNROLL for (uint r = 0; r < innerRadix(CARRY_PASS); ++r) {
    countOutWords(quads, r, which);
    u[r] = (Elem)(weigh(quads->words[r][2 * which], weightAt(quads->first, r, 2 * which)),
                  weigh(quads->words[r][2 * which + 1], weightAt(quads->first, r, 2 * which + 1)));
  }
  innerStageOutward(job, b, which, u);
}

// Takes inner butterfly b as far as the mode asks.
FN void carryQuads(TileJob job, uint b, CarryWork* work, Quads* quads, global const Word* in, global Word* out) {
  const uint radix = innerRadix(CARRY_PASS);
  const bool triplesLate = LATE_TRIPLE && work->step.factor == 3;
  Carry incoming[MAX_INNER_RADIX];
  if (work->mode & FROM_WORDS) {
    UNROLL for (uint r = 0; r < radix; ++r) {
      incoming[r] = readQuad(in, quadOf(quads, r), quads->words[r], work->shuttle.control);
      UNROLL for (uint q = 0; q < 4; ++q) countIn(quads, r, q, quads->words[r][q]);
    }
  } else {
    Carry outgoing[MAX_INNER_RADIX];
    roundQuads(job, b, work, quads, outgoing);
    if (work->mode & TO_WORDS) {
      UNROLL for (uint r = 0; r < radix; ++r) writeQuad(out, quadIndex(quadOf(quads, r)), quads->words[r], outgoing[r]);
    } else if (!SENDS_EARLY) {
      sendCarries(work->shuttle, quads->quad, outgoing, triplesLate, triplesLate ? tripleWords(quads) : 0,
                  &work->tally);
    }
    if (work->mode & TO_WORDS || work->shuttle.job == 0) {
      UNROLL for (uint i = 0; i < 2 * radix; ++i) countOutWords(quads, i / 2, i % 2);
      return;
    }
  }
  // A carry that ends in the first line leaves the second to be done while it travels.
  if (CARRY_DEPTH == 1) weighLine(job, b, quads, 1);
  const uint extra =
      work->mode & FROM_WORDS ? 0 : receiveCarries(work->shuttle, quads->quad, incoming, triplesLate, &work->tally);
  if (triplesLate) tripleCarries(quads, extra, incoming);
  UNROLL for (uint r = 0; r < radix; ++r) {
    countIn(quads, r, 0, smallModuloThree(incoming[r]));
    absorb(quads->words[r], incoming[r], 0, quads->first, r);
  }
  weighLine(job, b, quads, 0);
  if (CARRY_DEPTH > 1) weighLine(job, b, quads, 1);
}

// `in` and `out` count only where the mode has words there.
FN void carryInnerStage(TileJob job, CarryWork* work, global const uchar* in, global uchar* out) {
  FOR_EACH_BUTTERFLY (b, innerButterflies(job)) {
    Quads quads;
    quads.quad = (Quad){job.tile * CARRY_PAIRS + b % CARRY_PAIRS, innerBlockOf(job, b), 0};
    quads.first = firstWordOfButterfly(job, b);
    quads.moduloThree = 0;
    carryQuads(job, b, work, &quads, (global const Word*)in, (global Word*)out);
    if (CHECKS && (int)quads.moduloThree % 3 != 0) reportCorrupt(work->shuttle.control);
  }
}

// The twist of each butterfly, as the powers that twistedDft takes. Both transforms of a pass decimate in time. The
// first also has a twist of its own for every line, which stands for the twiddle step between the passes.
#pragma once

#include "fft/butterflies.cl"
#include "fft/layout.cl"

typedef struct {
  Pass pass;
  uint index;  // which lines
  uint me;
  Tile tile;
  Tables tables;
} Job;

// Where each stage's table starts. See tables.cpp for what they hold.
typedef enum { FIRST_TWISTS, SECOND_TWISTS, LINE_TWISTS } TwistTable;
constant uint TWISTS_AT[] = {TWIST_OFFSETS};
FN uint twistsAt(Pass pass, TwistTable table, uint stage) { return TWISTS_AT[(pass * 3 + table) * 4 + stage]; }

// Every line has a row of the line table: all the twists of its first LINE_STAGES stages, and then its notes: the few
// values that the other stages need. A job copies the notes to the end of its tile, so that only its start waits for
// global memory.
FN uint lineElems(Pass pass) { return pass == CARRY_PASS ? CARRY_LINE_ELEMS : TAIL_LINE_ELEMS; }
FN uint rowOf(Job job, uint slot) { return lineOf(job.pass, job.index, slot) * lineElems(job.pass); }
FN uint tabulatedStages(Pass pass) { return min((uint)LINE_STAGES, innerStage(pass)); }
FN uint notesAt(Pass pass) { return twistsAt(pass, LINE_TWISTS, tabulatedStages(pass)); }
FN uint noteCount(Pass pass) { return twistsAt(pass, LINE_TWISTS, 0) + lineElems(pass) - notesAt(pass); }
FN uint notedLines(Pass pass) { return pass == CARRY_PASS ? linesOf(pass) : pairsOf(pass); }

// The note at `offset` of the line table.
FN Elem readNote(Job job, uint slot, uint offset) {
  const Pass pass = job.pass;
  return readTile(job.tile, (Place){slot % notedLines(pass), NOTES_CELL + (offset - notesAt(pass)) * notedLines(pass)});
}

#define NOTE_ROUNDS ((TILE_ELEMS - NOTES_CELL + THREADS - 1) / THREADS)
FN bool hasNote(Job job, uint round) { return job.me + round * THREADS < noteCount(job.pass) * notedLines(job.pass); }
FN void loadNotes(Job job, Elem* notes) {
  UNROLL for (uint round = 0; round < NOTE_ROUNDS; ++round) {
    const uint i = job.me + round * THREADS, lines = notedLines(job.pass);
    if (hasNote(job, round)) notes[round] = tableElem(job.tables, rowOf(job, i % lines) + i / lines, notesAt(job.pass));
  }
}
FN void storeNotes(Job job, const Elem* notes) {
  UNROLL for (uint round = 0; round < NOTE_ROUNDS; ++round) {
    if (hasNote(job, round)) writeTile(job.tile, (Place){job.me, NOTES_CELL + round * THREADS}, notes[round]);
  }
}

// Reads all the powers from a table of `radix` rows, or derives most where multiplying costs less than loading.
FN void tabulatedPowers(Elem* w, uint radix, Tables tables, uint index, uint offset, uint rowElems, bool derive) {
  UNROLL for (uint r = 0; r < radix; ++r) w[r] = tableElem(tables, index, offset + r * rowElems);
  if (derive) derivePowers(w, radix);
}

FN void firstTwists(Elem* w, Job job, uint stage, uint slot, uint block) {
  const Pass pass = job.pass;
  const uint radix = radixOf(pass, stage), blocks = blocksOf(pass, stage), at = twistsAt(pass, LINE_TWISTS, stage);
  if (stage < tabulatedStages(pass)) {
    tabulatedPowers(w, radix, job.tables, rowOf(job, slot) + block, at, blocks, FUSED && DERIVE);
    if (!FUSED) return;  // the table has the negative powers too
  } else {
    UNROLL for (uint bit = 0; bit <= floorLog2(radix - 1); ++bit) {
      const Elem ofBlock = tableElem(job.tables, block, twistsAt(pass, FIRST_TWISTS, stage) + bit * blocks);
      w[1 << bit] = centred(mulCentred(ofBlock, readNote(job, slot, at + bit)));
    }
    derivePowers(w, radix);
  }
  // Mirroring leaves positions from -stride / 2 on, so the second stage too has negative powers in its upper half.
  if (pass == CARRY_PASS && stage <= 1) {
    UNROLL for (uint r = radix / 2; r < radix; ++r) w[r] = conjugate(w[radix - r]);
  }
}

FN void secondTwists(Elem* w, Job job, uint stage, uint position) {
  tabulatedPowers(w, radixOf(job.pass, stage), job.tables, position, twistsAt(job.pass, SECOND_TWISTS, stage),
                  strideOf(job.pass, stage), DERIVE);
}

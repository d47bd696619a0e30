// The twist of each butterfly, as the powers that twistedDft takes. Both transforms of a pass decimate in time. The
// first also has a twist of its own for every line, which stands for the twiddle step between the passes.
#pragma once

#include "fft/butterflies.cl"
#include "fft/shape.cl"

// Where each stage's table starts. See tables.cpp for what they hold.
typedef enum { FIRST_TWISTS, SECOND_TWISTS, LINE_TWISTS } TwistTable;
constant uint TWISTS_AT[] = {TWIST_OFFSETS};
FN uint twistsAt(Pass pass, TwistTable table, uint stage) { return TWISTS_AT[(pass * 3 + table) * 4 + stage]; }
FN uint lineElems(Pass pass) { return pass == CARRY_PASS ? CARRY_LINE_ELEMS : TAIL_LINE_ELEMS; }

// Fills in the powers between those that are powers of two.
FN void derivePowers(Elem* w, uint radix) {
  UNROLL for (uint r = 3; r < radix; ++r) {
    if (!isPowerOfTwo(r)) w[r] = mul(w[1 << floorLog2(r)], w[r - (1 << floorLog2(r))]);
  }
}

// Reads all the powers from a table of `radix` rows, or derives most where multiplying costs less than loading.
FN void tabulatedPowers(Elem* w, uint radix, Tables tables, uint index, uint offset, uint rowElems, bool derive) {
  UNROLL for (uint r = 0; r < radix; ++r) w[r] = tableElem(tables, index, offset + r * rowElems);
  if (derive) derivePowers(w, radix);
}

// The first LINE_STAGES stages have whole tables for each line. The rest multiply the line's twist by the block's.
FN void firstTwists(Elem* w, Tables tables, Pass pass, uint stage, uint line, uint block) {
  const uint radix = radixOf(pass, stage), blocks = blocksOf(pass, stage), row = line * lineElems(pass);
  if (stage < LINE_STAGES && stage < innerStage(pass)) {
    tabulatedPowers(w, radix, tables, row + block, twistsAt(pass, LINE_TWISTS, stage), blocks, false);
    return;
  }
  UNROLL for (uint bit = 0; bit <= floorLog2(radix - 1); ++bit) {
    w[1 << bit] = mul(tableElem(tables, block, twistsAt(pass, FIRST_TWISTS, stage) + bit * blocks),
                      tableElem(tables, row, twistsAt(pass, LINE_TWISTS, stage) + bit));
  }
  derivePowers(w, radix);
  // Mirroring leaves positions from -stride / 2 on, so this stage too has negative powers in its upper half.
  if (pass == CARRY_PASS && stage == 1) {
    UNROLL for (uint r = radix / 2; r < radix; ++r) w[r] = conjugate(w[radix - r]);
  }
}

FN void secondTwists(Elem* w, Tables tables, Pass pass, uint stage, uint position) {
  tabulatedPowers(w, radixOf(pass, stage), tables, position, twistsAt(pass, SECOND_TWISTS, stage),
                  strideOf(pass, stage), DERIVE);
}

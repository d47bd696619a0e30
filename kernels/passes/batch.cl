// Where the residues of a batch lie: in one pool, as [slot][member].
#pragma once

#include "fft/layout.cl"

typedef struct {
  global uchar* pool;
  uint members, index;
} Member;

// A list has 16 bits for each entry, the first lowest.
FN uint slotIn(ulong list, uint entry) { return list >> 16 * entry & 0xffff; }

FN global uchar* residueAt(Member member, uint slot) {
  return member.pool + (ulong)(slot * member.members + member.index) * (2 * ROWS * HEIGHT * (ulong)ELEM_BYTES);
}

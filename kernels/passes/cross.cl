// Cyclic convolutions of LENGTH points across the slots of a pool of spectra, one in each lane.
//
// A group takes LANES neighbouring lanes. It transforms both sequences in its tile, multiplies them in the inner stage
// and transforms the product back. Both directions decimate in time and every stage writes where it read. A lane is
// read whole before it is written, so outputs may replace inputs.

#include "fft/butterflies.cl"

#define MAX_CROSS_RADIX 16
#define NO_SLOT 0xffffffffu

FN uint radixAt(uint stage) { return stage < STAGES ? CROSS_RADICES >> (8 * stage) & 255 : 1; }
FN uint strideAt(uint stage) {
  return (stage < 1 ? radixAt(1) : 1) * (stage < 2 ? radixAt(2) : 1) * (stage < 3 ? radixAt(3) : 1);
}
FN uint blocksAt(uint stage) { return LENGTH / (radixAt(stage) * strideAt(stage)); }

// Slot s is in part s % 4, laid out as [strip][slot][lane]; a strip is what one job of the tail pass handles.
typedef struct {
  global uchar *part0, *part1, *part2, *part3;
  uint slots;
  global const uint* maps;  // the slots of the left sequence, the right one and the output
  uint rotation;            // of the slots below LENGTH
  uint strip, firstLane;
  Tile tile;
  Tables roots;  // 1 / LENGTH, then the twists
} Cross;

FN global uchar* partOf(Cross cross, uint slot) {
  return slot & 2 ? (slot & 1 ? cross.part3 : cross.part2) : (slot & 1 ? cross.part1 : cross.part0);
}
FN Place placeOf(Cross cross, uint slot, uint lane) {
  const uint slotsInPart = (cross.slots + 3 - slot % 4) / 4;
  return (Place){(cross.strip * slotsInPart + slot / 4) * STRIP_LANES + cross.firstLane + lane, 0};
}

FN uint slotAt(Cross cross, uint index) {
  const uint entry = cross.maps[index], turned = entry + cross.rotation;
  return entry < LENGTH ? min(turned, turned - LENGTH) : entry;
}

// Asks the cache for the inputs of the group that starts at `lane`, four lanes at a time.
FN void expectLanes(Cross cross, uint lane) {
  if (lane >= ALL_LANES || lane % 4 != 0) return;
  cross.strip = lane / STRIP_LANES;
  cross.firstLane = lane % STRIP_LANES;
  for (uint i = get_local_id(0); i < 2 * LENGTH; i += THREADS) {
    const uint slot = slotAt(cross, i);
    UNROLL for (uint more = 0; more < LANES; more += 4) {
      if (slot != NO_SLOT) expectBlock(partOf(cross, slot) + wideByte(placeOf(cross, slot, more)));
    }
  }
}

typedef struct {
  uint stage, lane, block, low;  // the lane counts within the group
} Butterfly;

FN uint positionOf(Butterfly b, uint r) { return (b.block * radixAt(b.stage) + r) * strideAt(b.stage) + b.low; }

// With PADDED, a gap after each inner butterfly spreads that stage over the banks.
FN uint paddedIndex(uint position) { return (position + (PADDED ? position / radixAt(STAGES - 1) : 0)) * LANES; }
FN Place cellOf(Butterfly b, uint side, uint r) {
  return (Place){paddedIndex(positionOf(b, 0)) + b.lane, paddedIndex(side * LENGTH + r * strideAt(b.stage))};
}

FN void mapSlots(Cross cross, Butterfly b, uint map, uint* slots) {
  UNROLL for (uint r = 0; r < radixAt(0); ++r) slots[r] = slotAt(cross, map * LENGTH + positionOf(b, r));
}
FN void readSlots(Cross cross, Butterfly b, Elem* u) {
  uint slots[MAX_CROSS_RADIX];
  mapSlots(cross, b, 0, slots);
  UNROLL for (uint r = 0; r < radixAt(0); ++r) {
    u[r] = fromBits((ulong2)(0), (uint2)(0));
    if (slots[r] != NO_SLOT) u[r] = readData(partOf(cross, slots[r]), placeOf(cross, slots[r], b.lane));
  }
}
FN void writeSlots(Cross cross, Butterfly b, const Elem* u) {
  uint slots[MAX_CROSS_RADIX];
  mapSlots(cross, b, 2, slots);
  UNROLL for (uint r = 0; r < radixAt(0); ++r) {
    if (slots[r] == NO_SLOT) continue;
    writeData(partOf(cross, slots[r]), placeOf(cross, slots[r], b.lane), relax(u[r]));
  }
}

FN void readPoints(Cross cross, Butterfly b, uint side, Elem* u) {
  UNROLL for (uint r = 0; r < radixAt(b.stage); ++r) u[r] = readTile(cross.tile, cellOf(b, side, r));
}
FN void writePoints(Cross cross, Butterfly b, uint side, const Elem* u) {
  UNROLL for (uint r = 0; r < radixAt(b.stage); ++r) writeTile(cross.tile, cellOf(b, side, r), u[r]);
}

// A stage's table has a row for each power of two below its radix. Going in, a row has an entry for each block; going
// back, for each position in a block.
constant uint CROSS_TWISTS_AT[] = {CROSS_TWIST_OFFSETS};

FN void twistsOf(Cross cross, Butterfly b, bool inverse, Elem* w) {
  const uint radix = radixAt(b.stage), row = inverse ? strideAt(b.stage) : blocksAt(b.stage);
  UNROLL for (uint bit = 0; bit <= floorLog2(radix - 1); ++bit) {
    w[1 << bit] = tableElem(cross.roots, inverse ? b.low : b.block, CROSS_TWISTS_AT[2 * b.stage + inverse] + bit * row);
  }
  derivePowers(w, radix);
}

// Here the right sequence counts as a second block: it follows the left one in the maps and in the tile.
FN void firstButterfly(Cross cross, Butterfly b) {
  Elem u[MAX_CROSS_RADIX];
  readSlots(cross, b, u);
  dft(u, radixAt(0), false);
  writePoints(cross, b, 0, u);
}

FN void forwardButterfly(Cross cross, Butterfly b) {
  const uint radix = radixAt(b.stage);
  const bool inner = b.stage == STAGES - 1;
  Elem u[2][MAX_CROSS_RADIX], w[MAX_CROSS_RADIX];
  twistsOf(cross, b, false, w);
  UNROLL for (uint side = 0; side < 2; ++side) {
    readPoints(cross, b, side, u[side]);
    twistedDft(u[side], radix, false, w, false);
    if (!inner) writePoints(cross, b, side, u[side]);
  }
  if (!inner) return;
  const Real reciprocal = tableElem(cross.roots, 0, 0).re;
  UNROLL for (uint r = 0; r < radix; ++r) u[0][r] = mul(u[0][r], scale(u[1][r], reciprocal));
  dft(u[0], radix, true);
  writePoints(cross, b, 0, u[0]);
}

FN void inverseButterfly(Cross cross, Butterfly b) {
  Elem u[MAX_CROSS_RADIX], w[MAX_CROSS_RADIX];
  twistsOf(cross, b, true, w);
  readPoints(cross, b, 0, u);
  twistedDft(u, radixAt(b.stage), true, w, false);
  if (b.stage == 0) {
    writeSlots(cross, b, u);
  } else {
    writePoints(cross, b, 0, u);
  }
}

FN void crossStage(Cross cross, uint stage, bool inverse) {
  const uint butterflies = (stage == 0 && !inverse ? 2 : 1) * LANES * LENGTH / radixAt(stage);
  NO_UNROLL for (uint i = get_local_id(0); i < butterflies; i += THREADS) {
    const Butterfly b = {stage, i % LANES, i / LANES / strideAt(stage), i / LANES % strideAt(stage)};
    if (inverse) {
      inverseButterfly(cross, b);
    } else if (stage == 0) {
      firstButterfly(cross, b);
    } else {
      forwardButterfly(cross, b);
    }
  }
  if (!inverse || stage > 0) syncGroup();
}

KERNEL(THREADS)
crossLanes(global uchar* part0, global uchar* part1, global uchar* part2, global uchar* part3, uint slots,
           global const uint* restrict maps, uint rotation, global const ulong2* restrict roots, uint firstGroup) {
  DECLARE_TILE(tile, TILE_ELEMS);
  const uint lane = (firstGroup + (uint)get_group_id(0)) * LANES, strip = lane / STRIP_LANES;
  const Cross cross = {part0, part1, part2, part3, slots, maps, rotation, strip, lane % STRIP_LANES, tile, roots};
  crossStage(cross, 0, false);
  if (PTX && STAGES > 2) expectLanes(cross, lane + GROUPS_AT_ONCE * LANES);
  crossStage(cross, 1, false);
  if (STAGES > 2) crossStage(cross, 2, false);
  if (STAGES > 3) crossStage(cross, 3, false);
  if (STAGES > 3) crossStage(cross, 2, true);
  if (STAGES > 2) crossStage(cross, 1, true);
  crossStage(cross, 0, true);
}

// One tail pass. With ONLY_SQUARES it is built for the middle of a run of squarings, and ignores `mode`.
// So it does with a FIXED_MODE.

#include "passes/tail_job.cl"

FN void tailStep(Job job, TailWork work, global uchar* lines) {
  const bool inward = !(work.mode & FROM_SPECTRUM), outward = work.mode & TO_LINES;
  loadTile(job, lines, inward);
  stagesInward(job, inward);
  tailInnerStage(job, work);
  expectLaterJob(job, lines);
  stagesOutward(job, outward);
  syncGroup();
  if (outward) lastOuterStage(job, lines);
}

// A FIXED_MODE with TIMES_KEPT has two steps. The first keeps the spectrum of the partner's lines, and multiplies them
// by the factor if the mode has one. The second multiplies `lines` by what was kept.
KERNEL(THREADS)
tailFused(global uchar* lines, global uchar* partner, global const ulong2* restrict tables, uint mode,
          global uchar* part0, global uchar* part1, global uchar* part2, global uchar* part3, uint jobsInPart,
          uint first, uint step, global const uchar* factor) {
  DECLARE_TILE(tile, TILE_ELEMS);
  if (ONLY_SQUARES) mode = SQUARE | TO_LINES;
  if (FIXED_MODE) mode = FIXED_MODE;
  uint index = get_group_id(0);
  const uint part = index / jobsInPart;
  Elem kept[KEPT_ELEMS];
  TailWork work = {mode, part & 2 ? (part & 1 ? part3 : part2) : (part & 1 ? part1 : part0),
                   first + index % jobsInPart * step, factor, kept};
  if (FIXED_MODE & TIMES_KEPT) {
    work.mode = TO_KEPT | (mode & MULTIPLY ? MULTIPLY | TO_LINES : 0);
    tailStep((Job){TAIL_PASS, index, freshLocalId(), tile, tables}, work, partner);
    work.mode = mode & ~MULTIPLY;
    index += opaque(0);  // or the first step's twiddles would be held in registers
  }
  tailStep((Job){TAIL_PASS, index, freshLocalId(), tile, tables}, work, lines);
}

// One tail pass. With ONLY_SQUARES it is built for the middle of a run of squarings, and ignores `mode`.
// So it does with a FIXED_MODE.

#include "passes/tail_job.cl"

KERNEL(THREADS)
tailFused(global uchar* lines, global const ulong2* restrict tables, uint mode, global uchar* spectrum,
          uint spectrumFirst, uint spectrumStep, global uchar* factor, uint factorFirst, uint factorStep) {
  DECLARE_TILE(tile, TILE_ELEMS);
  if (ONLY_SQUARES) mode = SQUARE | TO_LINES;
  if (FIXED_MODE) mode = FIXED_MODE;
  const Job job = {TAIL_PASS, get_group_id(0), freshLocalId(), tile, tables};
  const TailWork work = {mode, {spectrum, spectrumFirst, spectrumStep}, {factor, factorFirst, factorStep}};
  const bool inward = !(mode & FROM_SPECTRUM), outward = mode & TO_LINES;
  if (mode & MULTIPLY) expectStrip(job, work.factor, job.index);
  loadTile(job, lines, inward);
  stagesInward(job, inward);
  tailInnerStage(job, work);
  if (inward) expectLaterJob(job, lines);
  if (!inward) expectStrip(job, work.spectrum, job.index + GROUPS * COMPUTE_UNITS);
  stagesOutward(job, outward);
  syncGroup();
  if (outward) lastOuterStage(job, lines);
}

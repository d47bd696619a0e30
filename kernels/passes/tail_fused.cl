// One tail pass. With ONLY_SQUARES it is built for the middle of a run of squarings, and ignores `mode`.

#include "passes/tail_job.cl"

KERNEL(THREADS)
tailFused(global uchar* lines, global const ulong2* restrict tables, uint mode, global uchar* spectrum,
          uint spectrumFirst, uint spectrumStep, global uchar* factor, uint factorFirst, uint factorStep) {
  DECLARE_TILE(tile, TILE_ELEMS);
  if (ONLY_SQUARES) mode = SQUARE | TO_LINES;
  const Job job = {TAIL_PASS, get_group_id(0), freshLocalId(), tile, tables};
  const TailWork work = {mode, {spectrum, spectrumFirst, spectrumStep}, {factor, factorFirst, factorStep}};
  const bool inward = !(mode & FROM_SPECTRUM), outward = mode & TO_LINES;
  stagesInward(job, lines, inward);
  tailInnerStage(job, work);
  if (inward) expectLaterJob(job, lines);
  stagesOutward(job, outward);
  syncGroup();
  if (outward) lastOuterStage(job, lines);
}

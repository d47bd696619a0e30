// One carry pass. With ONLY_SQUARES it is built for the middle of a run of squarings, and ignores `mode`.

#include "passes/carry_job.cl"

KERNEL(THREADS)
carryFused(global uchar* out, global const uchar* in, global const ulong2* restrict tables, global uint* control,
           uint mode, uint firstTicket, uint factor, uint bit) {
  DECLARE_TILE(tile, TILE_ELEMS);
  local uint ticket, risk;
  const uint me = freshLocalId();
  if (ONLY_SQUARES) mode = 0;
  if (me == 0) ticket = mode ? get_group_id(0) : atomic_inc(control + NEXT_TICKET) - firstTicket;
  if (me == 0) risk = 0;
  syncGroup();

  const Job job = {CARRY_PASS, tileOfTicket(ticket), me, tile, tables};
  const CarryWork work = {mode, ticket, builtStep(factor, bit), in, out, control};
  const bool inward = !(mode & FROM_WORDS), outward = mode ? !(mode & TO_WORDS) : work.ticket > 0;
  stagesInward(job, in, inward);
  const float worst = carryInnerStage(job, work);
  if (inward) expectLaterJob(job, in);
  stagesOutward(job, outward);
  syncGroup();
  if (outward) lastOuterStage(job, out);
  if (WATCH) reportRisk(control, &risk, worst);
}

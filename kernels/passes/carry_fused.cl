// One carry pass. With ONLY_SQUARES it is built for the middle of a run of squarings, and ignores `mode`.

#include "passes/carry_job.cl"

KERNEL(THREADS)
carryFused(global uchar* out, global const uchar* in, global const ulong2* restrict tables, global uint* control,
           uint mode, uint firstTicket, uint factor, uint bit) {
  DECLARE_TILE(tile, TILE_ELEMS);
  local uint ticket, risk;
  const uint me = freshLocalId();
  if (ONLY_SQUARES) mode = 0;
  if (me == 0) ticket = mode ? firstTicket + get_group_id(0) : atomic_inc(control + NEXT_TICKET);
  if (me == 0) risk = 0;
  syncGroup();

  const Mail mail = {control, ticket - firstTicket, ticket};
  const Job job = {CARRY_PASS, tileOfJob(mail.number), me, tile, tables};
  const bool outward = mode ? !(mode & TO_WORDS) : mail.number > 0;
  const float worst = carryInward(job, (CarryWork){mode, mail, builtStep(factor, bit), in, out});
  if (!(mode & FROM_WORDS)) expectLaterJob(job, in);
  stagesOutward(job, outward);
  syncGroup();
  if (REUSES_ROWS && mode == 0 && me == 0) postReceipt(mail);
  if (outward) lastOuterStage(job, out);
  if (WATCH) reportRisk(control, &risk, worst);
}

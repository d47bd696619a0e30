// A finished stage 1 of GMP-ECM or Prime95, found in that program's files and made fit for Tyto's stages.
#pragma once

#include <filesystem>
#include <optional>

#include "formats/resume_line.h"
#include "support/stop.h"

namespace tyto {

struct ForeignStage1 {
  ResumeLine line;
  bool hasTwoP = false;  // its exponent is known to hold 2p beside the prime powers, as GMP-ECM's does not
};

// `source` is a file of resume lines, of which the highest B1 counts, a savefile of Prime95, or Prime95's folder.
// Nothing if it has no P-1 of this exponent. Throws InputError for one that is damaged, unfinished or past a limit.
std::optional<ForeignStage1> findForeignStage1(const std::filesystem::path& source, std::uint32_t exponent);

// Modulo every factor of M, some base to a multiple of E(B1). Throws InputError if that is of no use, or Interrupted.
mpz_class completeResidue(const ForeignStage1& stage1, const StopFlag& stop);

}  // namespace tyto

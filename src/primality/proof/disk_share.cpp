#include "primality/proof/disk_share.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace tyto {
namespace {

std::mutex sharesMutex;
std::vector<const DiskShare*> shares;  // oldest first

}  // namespace

DiskShare::DiskShare(const Need& need) : need_{need} {
  const std::lock_guard lock{sharesMutex};
  shares.push_back(this);
}

DiskShare::~DiskShare() {
  const std::lock_guard lock{sharesMutex};
  std::erase(shares, this);
}

unsigned DiskShare::fittingPower(std::uint64_t stored, std::uint64_t freeBytes, std::uint64_t budget) {
  const std::lock_guard lock{sharesMutex};
  need_.stored = stored;
  std::vector<Need> needs(shares.size());
  std::transform(shares.begin(), shares.end(), needs.begin(), [](const DiskShare* share) { return share->need_; });
  const Need& own = needs[std::ranges::find(shares, this) - shares.begin()];
  while (own.power > 0) {
    std::uint64_t residues = 0, proofsAndSaves = 0, room = freeBytes / 10 * 9;
    for (const Need& need : needs) {
      residues += need.bytesOfResidues();
      proofsAndSaves += (need.power + 1 + need.otherFiles) * need.residueBytes;
      room += need.stored * need.residueBytes;
    }
    if (residues + proofsAndSaves <= room && (budget == 0 || residues <= budget)) break;
    --std::ranges::max_element(needs.rbegin(), needs.rend(), {}, &Need::bytesOfResidues)
          ->power;  // of equals, the newest
  }
  return own.power;
}

}  // namespace tyto

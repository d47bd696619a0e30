#include "tune/shortlist.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "tune/cost_model.h"

namespace tyto {
namespace {

struct TileChoice {
  const Radices* radices;
  std::uint32_t pairs;
  bool warpTeams;
  JobCost cost;
  double wave;
};
using TilesByLength = std::map<std::uint32_t, std::vector<TileChoice>>;

// Large radices take long to build, which only a GPU repays. In an exact field their code overflows its instruction
// cache too, and runs at half the speed.
std::vector<Radices> passRadices(const Field& field, bool carries, bool plain) {
  const bool small = plain || !field.fused();
  const Radices outer = small ? Radices{3, 4, 5, 6, 7, 8, 9, 11}
                              : Radices{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24};
  const Radices middle = small ? Radices{4, 6, 7, 8} : Radices{4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  const Radices inner = small ? Radices{4} : Radices{4, 6, 8, 10, 12};
  std::vector<Radices> all;
  for (const std::uint32_t first : outer) {
    for (const std::uint32_t last : inner) {
      all.push_back({first, last});
      for (const std::uint32_t second : middle) {
        all.push_back({first, second, last});
        for (const std::uint32_t third : {4, 8}) {
          if (last <= 8 && (small || (second >= third && second % 4 == 0))) all.push_back({first, second, third, last});
        }
      }
    }
  }
  std::erase_if(all, [&](const Radices& radices) {
    const std::uint32_t length = product(radices);
    if (!carries) return !field.hasRootsOfOrder(length);
    return radices[0] % 2 != 0 || radices[1] % 2 != 0 || (!field.fused() && !std::has_single_bit(length));
  });
  return all;
}

std::vector<Radices> middleChoices() {
  std::vector<Radices> all{{}};
  for (const std::uint32_t first : {1, 8, 16}) {
    for (std::uint32_t last = 2; last <= 16; ++last) all.push_back(first == 1 ? Radices{last} : Radices{first, last});
  }
  return all;
}

// What all groups of a compute unit have together, and what the system takes for each.
std::uint32_t localBytesEach(const Capabilities& device, std::uint32_t groups) {
  const std::uint32_t reserve = device.ptx >= 80 ? 1024 : 0, unit = std::max(device.localBytes + reserve, 64U << 10);
  return std::min(unit / groups - reserve, device.localBytes);
}

// The ways to fill a compute unit with groups.
std::vector<Plan> occupancies(const Capabilities& device, const Field& field, bool cautious) {
  Plan plan;
  plan.field = &field;
  plan.derive = field.fused() ? 1 : 0;
  plan.lineStages = field.fused() ? 1 : field.main == Arithmetic::gf31 ? 2 : 3;
  if (!device.gpu) return {plan};
  plan.ptx = device.ptx != 0 && !cautious ? 1 : 0;
  // The code of both passes of a heavy field would overflow the instruction cache.
  plan.fusion = cautious ? waitFree : plan.ptx != 0 && !field.heavy() ? manyPerLaunch : fusedCarry;
  std::vector<Plan> all;
  for (const std::uint32_t threads : {64, 96, 128, 160, 192, 224, 256, 320, 384, 512}) {
    if (threads > device.maxThreads || (plan.ptx == 0 && (threads % 64 != 0 || threads > 256))) continue;
    for (std::uint32_t groups = 1; groups <= 8 && threads * groups <= 768; ++groups) {
      plan.threads = threads;
      plan.groups = groups;
      if (threads * groups >= 192) all.push_back(plan);
    }
  }
  return all;
}

class Search {
public:
  Search(const Capabilities& device, const Field& field, const EngineRequest& request)
      : device_{device}, field_{field}, request_{request}, fewestWords_{std::max(request.minWords, 512U)} {
    while (1.0 * request.exponent / fewestWords_ + request.spareBits > field.maxBitsPerWord(fewestWords_)) {
      fewestWords_ += fewestWords_ / 512;
    }
    fewestWords_ -= fewestWords_ / 512;
  }

  std::vector<Candidate> run(std::size_t count) {
    const bool plain = request_.cautious || !device_.gpu;
    const std::vector<Radices> carries = passRadices(field_, true, plain), tails = passRadices(field_, false, plain);
    for (const Plan& base : occupancies(device_, field_, request_.cautious)) {
      const TilesByLength carryTiles = bestTiles(base, carries, Role::carry),
                          tailTiles = bestTiles(base, tails, multiplies() ? Role::productTail : Role::tail);
      for (const Radices& middles : middleChoices()) combine(base, carryTiles, middles, tailTiles);
    }
    return bestFew(count);
  }

private:
  bool multiplies() const { return request_.workload == Workload::multiply; }

  // For each length and number of pairs, the best tile that fits.
  TilesByLength bestTiles(const Plan& base, const std::vector<Radices>& all, Role role) const {
    TilesByLength best;
    for (const Radices& radices : all) {
      for (const std::uint32_t pairs : {1, 2, 4}) {
        const PassShape shape{radices, pairs};
        const std::uint32_t bytes = (shape.tileElems() + 32 * pairs) * field_.elemBytes() + 32;
        if (bytes > localBytesEach(device_, base.groups) || (pairs > 1 && !device_.gpu)) continue;
        for (const bool teams : {false, true}) {
          if (teams && base.ptx == 0) continue;
          const JobCost cost = jobCost(device_, base, shape, role, teams);
          const TileChoice choice{&radices, pairs, teams, cost, waveCycles(cost, base.groups)};
          std::vector<TileChoice>& known = best[shape.length()];
          const auto rival =
              std::find_if(known.begin(), known.end(), [&](auto& other) { return other.pairs == pairs; });
          if (rival == known.end()) {
            known.push_back(choice);
          } else if (choice.wave < rival->wave) {
            *rival = choice;
          }
        }
      }
    }
    return best;
  }

  void combine(Plan plan, const TilesByLength& carryTiles, const Radices& middles, const TilesByLength& tailTiles) {
    if (carryTiles.empty() || tailTiles.empty()) return;
    // A further middle pass only pays when the tiles are nearly too small without it.
    const double reach = 2.0 * carryTiles.rbegin()->first * tailTiles.rbegin()->first;
    if (!middles.empty() && fewestWords_ < reach / 2 * std::pow(8, middles.size() - 1)) return;
    plan.middleRadices = middles;
    if (!middles.empty()) plan.fusion = std::min<std::uint32_t>(plan.fusion, fusedCarry);
    const double slack = field_.fused() && device_.gpu ? 1.13 : 1.4;
    for (const auto& [width, carries] : carryTiles) {
      const double shortest = fewestWords_ / (2.0 * width * product(middles));
      for (auto tails = tailTiles.lower_bound(static_cast<std::uint32_t>(std::ceil(shortest)));
           tails != tailTiles.end() && tails->first <= slack * shortest; ++tails) {
        if (width > 5 * tails->first || tails->first > 5 * width) continue;
        for (const TileChoice& carry : carries) {
          for (const TileChoice& tail : tails->second) consider(plan, carry, tail);
        }
      }
    }
  }

  void consider(Plan& plan, const TileChoice& carry, const TileChoice& tail) {
    plan.carryRadices = *carry.radices;
    plan.tailRadices = *tail.radices;
    plan.carryPairs = carry.pairs;
    plan.tailPairs = tail.pairs;
    plan.warpTeams = (carry.warpTeams ? 1 : 0) | (tail.warpTeams ? 2 : 0);
    chooseSwizzle(plan, device_);
    // Stage 2 of P-1 also gains when more residues fit in memory. One takes about half a byte for each bit.
    const double size =
        multiplies() ? std::sqrt(2.0 * static_cast<double>(plan.residueBytes()) / request_.exponent) : 1;
    const double seconds = size * estimateSeconds(device_, plan, carry.cost, tail.cost);
    if (seconds > 1.3 * fastest_ || plan.flaw() || !meets(plan, request_) || !fits(plan, device_)) return;
    fastest_ = std::min(fastest_, seconds);
    found_.push_back({plan, seconds});
  }

  // The model's errors go by kind of plan, so each further plan of one kind has to be that much better.
  std::vector<Candidate> bestFew(std::size_t count) {
    std::stable_sort(found_.begin(), found_.end(), [](auto& a, auto& b) { return a.seconds < b.seconds; });
    found_.resize(std::min(found_.size(), 50 * count));
    std::vector<Candidate> chosen;
    const auto score = [&](const Candidate& candidate) {
      double likeness = 0;
      for (const Candidate& other : chosen) {
        const Plan &a = candidate.plan, &b = other.plan;
        likeness += (a.threads == b.threads && a.groups == b.groups ? 2 : 0) +
                    (a.carryRadices == b.carryRadices && a.tailRadices == b.tailRadices ? 1 : 0);
      }
      return candidate.seconds * (1 + 0.01 * likeness);
    };
    while (chosen.size() < count && !found_.empty()) {
      const auto best =
          std::min_element(found_.begin(), found_.end(), [&](auto& a, auto& b) { return score(a) < score(b); });
      chosen.push_back(*best);
      found_.erase(best);
    }
    for (Candidate& candidate : chosen) guessSettings(candidate.plan, device_, candidate.seconds);
    return chosen;
  }

  const Capabilities& device_;
  const Field& field_;
  const EngineRequest& request_;
  std::uint32_t fewestWords_;
  double fastest_ = HUGE_VAL;
  std::vector<Candidate> found_;
};

}  // namespace

std::vector<Candidate> shortlist(const Capabilities& device, const Field& field, const EngineRequest& request,
                                 std::size_t count) {
  if (field.needsFp64() && device.fp64Lanes == 0) return {};
  // Each of several engines has its share of the compute units, and of the cache and the memory that go with them.
  Capabilities share = device;
  share.computeUnits = std::max(device.computeUnits / request.sharers, 1U);
  return Search{share, field, request}.run(count);
}

bool meets(const Plan& plan, const EngineRequest& request) {
  return plan.words() >= request.minWords && plan.holds(request.exponent, request.spareBits);
}

}  // namespace tyto

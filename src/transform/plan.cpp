#include "transform/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "support/errors.h"
#include "support/text.h"

namespace tyto {
namespace {

constexpr std::array allSettings{
    Setting{"CARRY_PAIRS", &Plan::carryPairs, 1, 4, "pairs of lines in a tile of the carry pass: 1, 2 or 4"},
    Setting{"TAIL_PAIRS", &Plan::tailPairs, 1, 4, "the same for the tail pass"},
    Setting{"THREADS", &Plan::threads, 32, 1024, "work-items in a group, a multiple of 32"},
    Setting{"GROUPS", &Plan::groups, 1, 16, "groups that should fit a compute unit at once"},
    Setting{"FUSION", &Plan::fusion, 0, 2, "0: no group waits for another; 1: fused carry; 2: many squarings a launch"},
    Setting{"BATCH", &Plan::batch, 1, 4096, "squarings in such a launch"},
    Setting{"PTX", &Plan::ptx, 0, 1, "NVIDIA's own instructions"},
    Setting{"WARP_TEAMS", &Plan::warpTeams, 0, 3, "inner exchanges stay in a warp; 1: carry pass, 2: tail, 3: both"},
    Setting{"AHEAD", &Plan::ahead, 0, 7,
            "fetch tiles into the L2 cache early; a sum of 1: carry pass, 2: tail, 4: between them"},
    Setting{"STAGGER", &Plan::stagger, 0, 20000, "nanoseconds between the starts of a compute unit's groups"},
    Setting{"KEEP", &Plan::keep, 0, 100, "percent of the data that asks to stay in the L2 cache"},
    Setting{"RING", &Plan::ring, 0, 65536, "jobs after which mailboxes for carries are used again; 0 for never"},
    Setting{"DERIVE", &Plan::derive, 0, 1, "multiply twiddles together rather than load them all"},
    Setting{"LINE_STAGES", &Plan::lineStages, 1, 3, "stages whose twiddles are tabulated for every line"},
    Setting{"SWIZZLE", &Plan::swizzle, 0, 3, "tiles have no padding; 1: carry pass, 2: tail, 3: both"},
};

Radices parseRadices(std::string_view text) {
  Radices radices;
  if (text == "1") return radices;
  const std::string lower = toLower(text);
  for (const std::string_view part : split(lower, 'x')) {
    const auto radix = parseInteger<std::uint32_t>(part);
    if (!radix || !isRadix(*radix) || radices.size() == 4) {
      throw InputError{fmt::format("'{}' is not a list of up to four radices, such as 15x16x8", text)};
    }
    radices.push_back(*radix);
  }
  return radices;
}

}  // namespace

std::uint32_t product(std::span<const std::uint32_t> radices) {
  return std::accumulate(radices.begin(), radices.end(), 1U, std::multiplies{});
}

std::uint32_t packedRadices(const Radices& radices) {
  std::uint32_t packed = 0;
  for (auto radix = radices.rbegin(); radix != radices.rend(); ++radix) packed = packed << 8 | *radix;
  return packed;
}

std::int64_t frequencyOf(std::uint32_t block, std::span<const std::uint32_t> radices) {
  std::int64_t frequency = 0;
  for (auto radix = radices.rbegin(); radix != radices.rend(); block /= *radix++) {
    frequency = frequency * *radix + block % *radix;
  }
  return frequency;
}

bool isRadix(std::uint32_t radix) {
  const std::uint32_t rest = radix / std::gcd(radix, 32U * 9);
  return radix >= 2 && radix <= 32 && (rest == 1 || rest == 5 || rest == 7 || rest == 11 || rest == 13);
}

std::uint32_t PassShape::rounds(std::size_t stage, std::uint32_t threads, bool inWarps) const {
  if (!inWarps) return roundsOf(butterflies(stage), threads);
  return roundsOf(roundsOf(radices[0], threads / 32) * (butterflies(stage) / radices[0]), 32);
}

std::uint32_t Plan::tailJobs() const {
  return middleRadices.empty() ? width() / 2 / tailPairs + 1 : product(middleRadices) * rows() / tailPairs;
}

std::uint32_t Plan::localBytes() const { return (tileElems() + noteElems()) * field->elemBytes() + 32; }

// Each of the four schedulers has 512 registers for each lane, and hands them out by eights.
std::uint32_t Plan::registers() const {
  const std::uint32_t warpsEach = roundsOf(threads / 32 * groups, 4);
  return std::clamp(512 / warpsEach / 8 * 8, 32U, 255U);
}

std::optional<std::string> Plan::flaw() const {
  if (carryRadices.size() < 2 || tailRadices.size() < 2) return "each pass needs two to four radices";
  if (std::max(carryRadices.back(), tailRadices.back()) > 16) return "the last radix of a pass is at most 16";
  if (1.0 * width() * product(middleRadices) * product(tailRadices) > 1 << 28) return "it has over 512M words";
  if (carryRadices[0] % 2 != 0 || carryRadices[1] % 2 != 0) return "the carry pass must begin with two even radices";
  if (!std::has_single_bit(carryPairs) || !std::has_single_bit(tailPairs)) return "a tile has 1, 2 or 4 pairs of lines";
  if (tail().stride(0) % (2 * carryPairs) != 0) return "the tail's later radices must cover whole tiles of the carry";
  if (!middleRadices.empty() && tail().length() % 8 != 0) return "after a middle pass the tail is a multiple of 8";
  if (!field->hasRootsOfOrder(words())) return "the field has no transform of this length";
  if (!field->fused() && !std::has_single_bit(width())) return "in this field the carry pass must be a power of two";
  for (const PassShape& pass : {carry(), tail()}) {
    if (pass.swizzled && !pass.canSwizzle()) return "with SWIZZLE, the last radix times the pairs is a multiple of 4";
  }
  if (threads % 32 != 0) return "THREADS must be a multiple of 32";
  if (fusion == manyPerLaunch && !middleRadices.empty()) return "FUSION=2 does not go with a middle pass";
  return std::nullopt;
}

bool Plan::holds(std::uint32_t exponent, double spareBits) const {
  const double bits = 1.0 * exponent / words();
  return bits >= minBitsPerWord(words()) && bits + spareBits <= field->maxBitsPerWord(words());
}

std::string Plan::shapeText() const {
  return fmt::format("{}:{}:{}:{}", field->name, fmt::join(carryRadices, "x"),
                     fmt::join(middleRadices.empty() ? Radices{1} : middleRadices, "x"), fmt::join(tailRadices, "x"));
}

std::string Plan::text() const {
  std::vector<std::string> changed;
  for (const Setting& setting : allSettings) {
    const std::uint32_t value = this->*setting.member;
    if (value != Plan{}.*setting.member) changed.push_back(fmt::format("{}={}", setting.name, value));
  }
  return fmt::format("{}:{}", shapeText(), fmt::join(changed, ","));
}

std::span<const Setting> settings() { return allSettings; }

bool applySetting(Plan& plan, std::string_view assignment) {
  const auto parts = split(assignment, '=');
  for (const Setting& setting : allSettings) {
    if (!equalsIgnoringCase(parts.front(), setting.name)) continue;
    const auto value = parts.size() == 2 ? parseInteger<std::uint32_t>(parts[1]) : std::nullopt;
    if (!value || *value < setting.least || *value > setting.most) {
      throw InputError{
          fmt::format("'{}': {} takes a number from {} to {}", assignment, setting.name, setting.least, setting.most)};
    }
    plan.*setting.member = *value;
    return true;
  }
  return false;
}

Plan parsePlan(std::string_view text) {
  const auto parts = split(text, ':');
  Plan plan;
  plan.field = findField(parts.front());
  if (plan.field == nullptr || parts.size() < 4 || parts.size() > 5) {
    throw InputError{fmt::format("'{}' is not a plan, such as fp64:16x16x8:1:15x16x8; see -h", text)};
  }
  plan.carryRadices = parseRadices(parts[1]);
  plan.middleRadices = parseRadices(parts[2]);
  plan.tailRadices = parseRadices(parts[3]);
  if (parts.size() == 5 && !parts[4].empty()) {
    for (const std::string_view assignment : split(parts[4], ',')) {
      if (!applySetting(plan, assignment)) throw InputError{fmt::format("'{}' is not a setting; see -h", assignment)};
    }
  }
  if (const auto flaw = plan.flaw()) throw InputError{fmt::format("the plan '{}' cannot run: {}", text, *flaw)};
  return plan;
}

}  // namespace tyto

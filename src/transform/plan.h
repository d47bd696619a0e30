// Everything that decides how a squaring runs: the field, the shape of the passes and the variants of the kernels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "transform/field.h"

namespace tyto {

constexpr std::uint32_t roundsOf(std::uint32_t items, std::uint32_t size) { return (items + size - 1) / size; }

using Radices = std::vector<std::uint32_t>;
std::uint32_t product(std::span<const std::uint32_t> radices);
std::uint32_t packedRadices(const Radices& radices);  // a byte each, the first lowest
// The frequency that a block stands for after these stages: its digits in reverse.
std::int64_t frequencyOf(std::uint32_t block, std::span<const std::uint32_t> radices);

// One pass's tile, as in kernels/fft/shape.cl.
struct PassShape {
  const Radices& radices;  // outer stage first
  std::uint32_t pairs;
  bool swizzled = false;

  std::uint32_t length() const { return product(radices); }
  std::uint32_t stride(std::size_t stage) const { return product(std::span{radices}.subspan(stage + 1)); }
  std::uint32_t blocks(std::size_t stage) const { return product(std::span{radices}.first(stage)); }
  std::uint32_t innerBlocks() const { return length() / radices.back(); }
  std::uint32_t tileElems() const { return pairs * (2 * length() + (swizzled ? 0 : innerBlocks())); }
  bool canSwizzle() const { return 2 * pairs * radices.back() % 8 == 0; }

  // The points that a work-item holds at once: in the inner stage, those of two lines.
  std::uint32_t held(std::size_t stage) const { return (stage + 1 == radices.size() ? 2 : 1) * radices[stage]; }
  std::uint32_t butterflies(std::size_t stage) const { return 2 * pairs * length() / held(stage); }
  // How often it does so. With `inWarps`, each warp takes whole parts of the tile.
  std::uint32_t rounds(std::size_t stage, std::uint32_t threads, bool inWarps) const;
};

// How far the passes of a run of squarings are fused.
enum Fusion : std::uint32_t { waitFree, fusedCarry, manyPerLaunch };

struct Plan {
  const Field* field = nullptr;
  Radices carryRadices, middleRadices, tailRadices;

  // `settings()` describes these.
  std::uint32_t carryPairs = 1, tailPairs = 1;
  std::uint32_t threads = 64, groups = 1;
  std::uint32_t fusion = waitFree, batch = 64;
  std::uint32_t ptx = 0, warpTeams = 0, ahead = 0, ring = 0, stagger = 0, keep = 0;
  std::uint32_t derive = 0, lineStages = 1, swizzle = 0;

  PassShape carry() const { return {carryRadices, carryPairs, (swizzle & 1) != 0}; }
  PassShape tail() const { return {tailRadices, tailPairs, (swizzle & 2) != 0}; }
  std::uint32_t width() const { return product(carryRadices); }
  std::uint32_t height() const { return product(middleRadices) * product(tailRadices); }
  std::uint32_t words() const { return 2 * width() * height(); }
  std::uint32_t rows() const { return (width() / 2 + 4) / 4 * 4; }
  std::uint32_t carryTiles() const { return height() / (2 * carryPairs); }
  std::uint32_t carryJobs() const { return carryTiles() + 1; }  // of a fused carry, which does the first tile twice
  std::uint32_t tailJobs() const;
  // The groups that stay on the device through a launch of many squarings.
  std::uint32_t residentGroups(unsigned computeUnits) const {
    return std::min(groups * computeUnits, std::max(carryJobs(), tailJobs()));
  }
  // The lanes of a spectrum that one job of the tail pass handles, and those of all jobs.
  std::uint32_t stripLanes() const { return 2 * tailPairs * tail().length(); }
  std::uint32_t spectrumLanes() const { return tailJobs() * stripLanes(); }
  // The control buffer, in 32-bit words: see kernels/words/control.cl and mail.cl.
  std::uint32_t mailRows() const { return ring < 2 ? carryJobs() : std::min(ring, carryJobs()); }
  std::uint32_t mailAt() const { return (128 + carryTiles() + 32) / 32 * 32; }
  std::size_t controlWords() const {
    return mailAt() + (fusion == waitFree ? 0 : 2 * mailRows() * carryPairs * width());
  }
  std::uint64_t residueBytes() const { return std::uint64_t{2} * rows() * height() * field->elemBytes(); }
  std::uint32_t tileElems() const { return std::max(carry().tileElems(), tail().tileElems()); }
  std::uint32_t noteElems() const { return 16 * std::max(2 * carryPairs, tailPairs); }
  std::uint32_t localBytes() const;
  std::uint32_t registers() const;  // for each work-item, if `groups` are to fit one of NVIDIA's multiprocessors

  // Why the kernels cannot run this plan on any device, if so.
  std::optional<std::string> flaw() const;
  bool holds(std::uint32_t exponent, double spareBits = 0) const;

  // FIELD:CARRY:MIDDLE:TAIL:SETTINGS, such as fp64:16x16x8:1:15x16x8:THREADS=256,GROUPS=2.
  std::string shapeText() const;
  std::string text() const;
  bool operator==(const Plan&) const = default;
};

struct Setting {
  std::string_view name;
  std::uint32_t Plan::*member;
  std::uint32_t least, most;
  std::string_view help;
};
std::span<const Setting> settings();

// These throw InputError for malformed text. Settings that a plan's text leaves out keep their plainest value.
Plan parsePlan(std::string_view text);
bool applySetting(Plan& plan, std::string_view assignment);  // KEY=value; false if no setting has that name

bool isRadix(std::uint32_t radix);

}  // namespace tyto

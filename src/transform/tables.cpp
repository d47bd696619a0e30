// Every root here is a power of one of order N, the number of words. The tail evaluates line m at the points
// tau^m times the roots of order HEIGHT, where tau^HEIGHT is the root of order WIDTH; the carry pass undoes tau^(m a).
#include "transform/tables.h"

#include <bit>

#include "transform/constants.h"

namespace tyto {
namespace {

using Power = std::int64_t;

class TableMaker {
public:
  TableMaker(const Plan& plan, std::uint32_t exponent)
      : plan_{plan}, exponent_{exponent}, order_{plan.words()}, constants_{*plan.field, plan.words()} {
    // Modulo a prime, tau must have its conjugate as its inverse, so its order must be a power of two.
    if (plan.field->fused()) return;
    const Power odd = order_ >> std::countr_zero(plan.words());
    for (tau_ = odd; tau_ % plan.width() != 1;) tau_ += odd;
  }

  Tables make() {
    addWeights();
    addCarryPass();
    addTailPass();
    const std::vector<std::size_t> middleOffsets = addMiddlePasses();
    defineShape();

    Tables tables{tableWords(*plan_.field, elems_), defines_, weights_, {}};
    const std::span middles{plan_.middleRadices};
    for (std::size_t i = 0; i < middles.size(); ++i) {
      Defines& defines = tables.middleDefines.emplace_back(defines_);
      defines.set("MIDDLE_RADIX", middles[i]);
      defines.set("MIDDLE_STRIDE", plan_.height() / product(middles.first(i + 1)));
      defines.set("MIDDLE_IN_AT", middleOffsets[2 * i]);
      defines.set("MIDDLE_OUT_AT", middleOffsets[2 * i + 1]);
    }
    return tables;
  }

private:
  enum TwistTable { firstTwists, secondTwists, lineTwists };

  // Starts a table on a cache line.
  std::size_t begin() {
    elems_.resize((elems_.size() + 15) / 16 * 16);
    return elems_.size();
  }
  void add(Power power, std::uint32_t divisor = 1) { elems_.push_back(constants_.root(power, divisor)); }

  // Adds rows 0 to radix - 1: the powers of each of `count` twists.
  template <typename Twist>
  std::size_t addPowers(std::uint32_t radix, std::uint32_t count, Twist twist) {
    const std::size_t start = begin();
    for (Power r = 0; r < radix; ++r) {
      for (std::uint32_t i = 0; i < count; ++i) add(twist(i) % order_ * r);
    }
    return start;
  }

  Power blockTwist(const PassShape& pass, std::size_t stage, std::uint32_t block) const {
    return frequencyOf(block, std::span{pass.radices}.first(stage)) * (order_ / pass.blocks(stage + 1));
  }
  bool tabulated(const PassShape& pass, std::size_t stage) const {
    return stage < plan_.lineStages && stage + 1 < pass.radices.size();
  }
  std::size_t& offset(bool carries, TwistTable table, std::size_t stage) {
    return twistOffsets_.at(((carries ? 0 : 3) + table) * 4 + stage);
  }

  // What all lines share. The first transform of the carry pass is the inverse one.
  void addStages(const PassShape& pass, bool carries) {
    const Power sign = carries ? -1 : 1;
    for (std::size_t stage = 0; stage < pass.radices.size(); ++stage) {
      const std::uint32_t radix = pass.radices[stage];
      offset(carries, firstTwists, stage) = begin();
      for (Power r = 1; r < radix; r *= 2) {
        for (std::uint32_t block = 0; block < pass.blocks(stage); ++block)
          add(sign * r * blockTwist(pass, stage, block));
      }
      const Power unit = -sign * (order_ / (radix * pass.stride(stage)));
      offset(carries, secondTwists, stage) =
          addPowers(radix, pass.stride(stage), [&](Power low) { return unit * low; });
    }
  }

  // One line's twists for every stage; the line is evaluated at `twist` times the roots of its length.
  void addLine(const PassShape& pass, bool carries, Power twist, bool isFirst) {
    for (std::size_t stage = 0; stage < pass.radices.size(); ++stage) {
      if (isFirst) offset(carries, lineTwists, stage) = elems_.size();
      const Power radix = pass.radices[stage], stageTwist = twist * pass.stride(stage) % order_;
      if (!tabulated(pass, stage)) {
        for (Power r = 1; r < radix; r *= 2) add(stageTwist * r);
        continue;
      }
      const std::uint32_t divisor = carries && stage == 0 && !plan_.field->fused() ? plan_.words() / 2 : 1;
      for (Power r = 0; r < radix; ++r) {
        const Power signedR = carries && stage <= 1 && !plan_.field->fused() && 2 * r >= radix ? r - radix : r;
        for (std::uint32_t block = 0; block < pass.blocks(stage); ++block) {
          add((stageTwist + (carries ? -1 : 1) * blockTwist(pass, stage, block)) * signedR, divisor);
        }
      }
    }
  }

  void addCarryPass() {
    addStages(plan_.carry(), true);
    const std::size_t start = begin();
    for (Power a = 0; a < plan_.height(); ++a) {
      addLine(plan_.carry(), true, -2 * tau_ * a, a == 0);
      if (a == 0) defines_.set("LINE_WEIGHT_AT", elems_.size());
      elems_.push_back(weightOf(2 * a));
    }
    defines_.set("CARRY_LINE_ELEMS", (elems_.size() - start) / plan_.height());
  }

  // Half the twist of line block * ROWS + m, after these middle passes.
  Power halfLineTwist(std::uint32_t line, std::span<const std::uint32_t> middles) const {
    return tau_ * (line % plan_.rows()) + plan_.width() * frequencyOf(line / plan_.rows(), middles);
  }

  void addTailPass() {
    const PassShape pass = plan_.tail();
    addStages(pass, false);
    defines_.set("BLOCK_ROOTS_AT", begin());
    for (const Power sign : {1, -1}) {
      for (std::uint32_t block = 0; block < pass.innerBlocks(); ++block) {
        add(sign * blockTwist(pass, pass.radices.size() - 1, block) / 2, 2);
      }
    }
    const std::size_t start = begin();
    const std::uint32_t lines = product(plan_.middleRadices) * plan_.rows();
    for (std::uint32_t line = 0; line < lines; ++line) {
      const Power half = halfLineTwist(line, plan_.middleRadices);
      addLine(pass, false, 2 * half, line == 0);
      if (line == 0) defines_.set("LINE_ROOTS_AT", elems_.size());
      add(half);
      add(-half);
    }
    defines_.set("TAIL_LINE_ELEMS", (elems_.size() - start) / lines);
  }

  // Returns where each pass's tables for the way in and out start.
  std::vector<std::size_t> addMiddlePasses() {
    std::vector<std::size_t> offsets;
    for (std::size_t i = 0; i < plan_.middleRadices.size(); ++i) {
      const std::span earlier = std::span{plan_.middleRadices}.first(i);
      const std::uint32_t radix = plan_.middleRadices[i], stride = plan_.height() / (product(earlier) * radix);
      offsets.push_back(addPowers(radix, product(earlier) * plan_.rows(),
                                  [&](std::uint32_t line) { return 2 * halfLineTwist(line, earlier) * stride; }));
      offsets.push_back(addPowers(radix, stride, [&](Power low) { return -low * (order_ / (radix * stride)); }));
    }
    return offsets;
  }

  ElemBits weightOf(Power word, std::uint32_t divisor = 1) const {
    return constants_.weight(word * (order_ - exponent_ % order_) % order_, divisor);
  }

  void addWeights() {
    const PassShape pass = plan_.carry();
    const Power row = 2 * Power{plan_.height()};
    defines_.set("BLOCK_WEIGHTS_AT", begin());
    for (std::uint32_t block = 0; block < pass.innerBlocks(); ++block) {
      elems_.push_back(weightOf(row * frequencyOf(block, std::span{pass.radices}.first(pass.radices.size() - 1))));
    }
    std::vector<ElemBits> steps;
    for (Power i = 0; i < 4 * Power{pass.radices.back()}; ++i) {
      steps.push_back(weightOf(i / 4 * row * pass.innerBlocks() + i % 4, plan_.field->fused() ? plan_.words() / 2 : 1));
    }
    weights_ = constantList(steps);
  }

  void defineShape() {
    std::set<std::uint32_t> radices;
    for (const Radices* list : {&plan_.carryRadices, &plan_.middleRadices, &plan_.tailRadices}) {
      radices.insert(list->begin(), list->end());
    }
    constants_.defineButterflies(defines_, radices, {2 * plan_.tailRadices.back()});
    defines_.setUnsigned("WORDS", plan_.words());
    defines_.setUnsigned("HEIGHT", plan_.height());
    defines_.setUnsigned("ROWS", plan_.rows());
    defines_.setUnsigned("TAIL_JOBS", plan_.tailJobs());
    defines_.setUnsigned("CARRY_RADICES", packedRadices(plan_.carryRadices));
    defines_.setUnsigned("TAIL_RADICES", packedRadices(plan_.tailRadices));
    defines_.setUnsigned("TABLE_ELEMS", elems_.size());
    defines_.setUnsigned("NOTES_CELL", plan_.tileElems());
    defines_.setUnsigned("TILE_ELEMS", plan_.tileElems() + plan_.noteElems());
    defines_.setUnsigned("MAIL_AT", plan_.mailAt());
    defines_.setUnsigned("MAIL_ROWS", plan_.mailRows());
    defines_.setUnsigned("SMALL_GROUP", smallGroup);
    defines_.set("TWIST_OFFSETS", fmt::join(twistOffsets_, ","));
    for (const Setting& setting : settings()) {
      if (setting.member == &Plan::batch || setting.member == &Plan::stagger) continue;  // given at each launch
      defines_.set(std::string{setting.name}, plan_.*setting.member);
    }
  }

  const Plan& plan_;
  std::uint32_t exponent_;
  Power order_;
  Power tau_ = 1;  // as a power of the root of order N / 2
  FieldConstants constants_;
  std::vector<ElemBits> elems_;
  std::array<std::size_t, 24> twistOffsets_{};
  Defines defines_;
  std::string weights_;
};

}  // namespace

Tables makeTables(const Plan& plan, std::uint32_t exponent) { return TableMaker{plan, exponent}.make(); }

}  // namespace tyto

// Every root here is a power of one of order N, the number of words. The tail evaluates line m at the points
// tau^m times the roots of order H, where tau^H is the root of order W; the carry pass undoes tau^(m a).
// kernels/contract.h lists the tables.
#include "gpu/transform/twiddles.h"

#include <bit>

#include "gpu/transform/constants.h"

namespace tyto {
namespace {

using contract::Pass;
using Power = std::int64_t;

class TwiddleMaker {
public:
  explicit TwiddleMaker(const Plan& plan) : plan_{plan}, order_{plan.words()}, constants_{*plan.field, plan.words()} {
    // Modulo a prime, tau must have its conjugate as its inverse, so its order must be a power of two.
    if (plan.field->fp64) return;
    const Power odd = order_ >> std::countr_zero(plan.words());
    for (tau_ = odd; tau_ % plan.width() != 1;) tau_ += odd;
  }

  Twiddles make() {
    addCarryPass();
    addTailPass();
    Twiddles twiddles;
    twiddles.middleOffsets = addMiddlePasses();
    twiddles.contents = std::move(elems_);

    std::set<std::uint32_t> radices;
    for (const Radices* list : {&plan_.carryRadices, &plan_.middleRadices, &plan_.tailRadices}) {
      radices.insert(list->begin(), list->end());
    }
    constants_.defineButterflies(twiddles.defines, radices, {2 * plan_.tailRadices.back()});
    twiddles.defines.set("TWIDDLE_OFFSETS", fmt::join(offsets_, ","));
    return twiddles;
  }

private:
  PassShape shapeOf(Pass pass) const { return pass == contract::CARRY_PASS ? plan_.carry() : plan_.tail(); }
  std::size_t& offset(Pass pass, std::size_t table) {
    return offsets_.at(pass * std::size_t{contract::TWIDDLE_TABLES} + table);
  }

  // Starts a table on a cache line.
  std::size_t begin() {
    elems_.resize((elems_.size() + 15) / 16 * 16);
    return elems_.size();
  }
  // The order of the parts is that of readTwiddle in kernels/field/storage.cl.
  void add(Power power, std::uint32_t divisor = 1) {
    const ElemBits bits = constants_.root(power, divisor);
    elems_.push_back(plan_.ptx != 0 && !plan_.field->fp64 ? ElemBits{bits[1], bits[0], bits[3], bits[2]} : bits);
  }

  // Adds rows 0 to radix - 1: the powers of each of `count` twiddles.
  template <typename Twiddle>
  void addPowers(std::uint32_t radix, std::uint32_t count, Twiddle twiddle, std::uint32_t divisor = 1) {
    for (Power r = 0; r < radix; ++r) {
      for (std::uint32_t i = 0; i < count; ++i) add(twiddle(i) % order_ * r, divisor);
    }
  }

  // On the way in, which in the carry pass is the inverse transform.
  Power blockTwiddle(Pass pass, std::size_t stage, std::uint32_t block) const {
    const PassShape shape = shapeOf(pass);
    if (isCoprime(pass) && stage == 3) {  // output k of stage 2 is frequency k times the inner radix
      const std::uint32_t radix = shape.radices[2];
      return blockTwiddle(pass, 2, block / radix) / shape.radices[3] + Power{block % radix} * (order_ / radix);
    }
    return inwardSign(pass) * frequencyOf(block, shape.radices.first(stage)) * (order_ / shape.blocks(stage + 1));
  }
  static Power inwardSign(Pass pass) { return pass == contract::CARRY_PASS ? -1 : 1; }

  // Before two coprime stages, the position of the point in that cell; see placeInPart in kernels/fft/shape.cl.
  bool isCoprime(Pass pass) const { return pass == contract::TAIL_PASS && plan_.hasCoprimeTail(); }
  Power positionOfCell(std::uint32_t cell) const {
    const std::uint32_t radix = plan_.tailRadices[2], inner = plan_.tailRadices[3];
    std::uint32_t position = cell / inner;
    while (position % inner != cell % inner) position += radix;
    return position;
  }

  void addCoprimeTwiddles() {
    const PassShape shape = plan_.tail();
    const std::uint32_t inner = shape.radices[3];
    for (std::uint32_t input = 0; input < shape.radices[2]; ++input) {
      for (std::uint32_t i = 0; i < shape.blocks(2) * inner; ++i) {
        add(blockTwiddle(contract::TAIL_PASS, 2, i / inner) / inner * positionOfCell(input * inner + i % inner));
      }
    }
  }

  void addSharedTables(Pass pass) {
    const PassShape shape = shapeOf(pass);
    for (std::size_t stage = 0; stage < shape.radices.size(); ++stage) {
      const std::uint32_t radix = shape.radices[stage], stride = shape.stride(stage);
      offset(pass, contract::INWARD_TWIDDLES + stage) = begin();
      if (isCoprime(pass) && stage == 2) {
        addCoprimeTwiddles();
      } else {
        addPowers(radix, shape.blocks(stage), [&](std::uint32_t block) { return blockTwiddle(pass, stage, block); });
      }
      offset(pass, contract::OUTWARD_TWIDDLES + stage) = begin();
      addPowers(radix, stride, [&](std::uint32_t cell) {
        const Power position = isCoprime(pass) && stage == 1 ? positionOfCell(cell) : cell;
        return -inwardSign(pass) * position * (order_ / (radix * stride));
      });
    }
  }

  // A row for each line, which is evaluated at its twiddle times the roots of its length.
  template <typename HalfTwiddle>
  void addLineTables(Pass pass, std::uint32_t lines, HalfTwiddle halfTwiddle) {
    const PassShape shape = shapeOf(pass);
    const bool carries = pass == contract::CARRY_PASS, perLine = plan_.lineStages > 1 && shape.innerStage() > 1;
    const std::size_t start = begin();
    for (std::uint32_t line = 0; line < lines; ++line) {
      const Power half = halfTwiddle(line) % order_, twiddle = 2 * half;
      const auto mark = [&](contract::TwiddleTable table) {
        if (line == 0) offset(pass, table) = elems_.size();
      };
      mark(contract::LINE_OUTER);
      addPowers(shape.radices[0], 1, [&](std::uint32_t) { return twiddle * shape.stride(0); });
      mark(contract::LINE_SECOND);
      addPowers(shape.radices[1], perLine ? shape.blocks(1) : 1,
                [&](std::uint32_t block) { return twiddle * shape.stride(1) + blockTwiddle(pass, 1, block); });
      mark(contract::LINE_FINE);
      addPowers(
          shape.stride(1), 1, [&](std::uint32_t) { return twiddle; }, carries ? plan_.words() / 2 : 1);
      if (carries) continue;
      mark(contract::LINE_ROOTS);
      add(twiddle, 4);
      add(half);
      add(-half);
    }
    offset(pass, contract::LINE_ELEMS) = (elems_.size() - start) / lines;
  }

  void addCarryPass() {
    addSharedTables(contract::CARRY_PASS);
    addLineTables(contract::CARRY_PASS, plan_.height(), [&](Power a) { return -tau_ * a; });
  }

  // Half the twiddle of line block * ROWS + m, after these middle passes.
  Power halfTailTwiddle(std::uint32_t line, std::span<const std::uint32_t> middles) const {
    return tau_ * (line % plan_.rows()) + plan_.width() * frequencyOf(line / plan_.rows(), middles);
  }

  void addTailPass() {
    const PassShape shape = plan_.tail();
    addSharedTables(contract::TAIL_PASS);
    offset(contract::TAIL_PASS, contract::BLOCK_ROOTS) = begin();
    for (const Power sign : {1, -1}) {
      for (std::uint32_t block = 0; block < shape.innerBlocks(); ++block) {
        add(sign * blockTwiddle(contract::TAIL_PASS, shape.innerStage(), block) / 2, 2);
      }
    }
    addLineTables(contract::TAIL_PASS, product(plan_.middleRadices) * plan_.rows(),
                  [&](std::uint32_t line) { return halfTailTwiddle(line, plan_.middleRadices); });
  }

  std::vector<std::array<std::size_t, 2>> addMiddlePasses() {
    std::vector<std::array<std::size_t, 2>> offsets;
    for (std::size_t i = 0; i < plan_.middleRadices.size(); ++i) {
      const std::span earlier = std::span{plan_.middleRadices}.first(i);
      const std::uint32_t radix = plan_.middleRadices[i], stride = plan_.height() / (product(earlier) * radix);
      const std::size_t in = begin();
      addPowers(radix, product(earlier) * plan_.rows(),
                [&](std::uint32_t line) { return 2 * halfTailTwiddle(line, earlier) * stride; });
      offsets.push_back({in, begin()});
      addPowers(radix, stride, [&](Power low) { return -low * (order_ / (radix * stride)); });
    }
    return offsets;
  }

  const Plan& plan_;
  Power order_;
  Power tau_ = 1;  // as a power of the root of order N / 2
  FieldConstants constants_;
  std::vector<ElemBits> elems_;
  std::array<std::size_t, 2 * std::size_t{contract::TWIDDLE_TABLES}> offsets_{};
};

}  // namespace

Twiddles makeTwiddles(const Plan& plan) { return TwiddleMaker{plan}.make(); }

}  // namespace tyto

// The passes of one plan on one queue, as operations on buffers. A residue's buffer holds one of four forms:
//
//   words --carry--> lines --tail--> product --carry--> words or lines
//                    lines --tail--> spectrum --tail--> product
#pragma once

#include <gmpxx.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/engine.h"
#include "opencl/queue.h"
#include "transform/plan.h"
#include "transform/programs.h"
#include "transform/steps.h"

namespace tyto {

// Tail job j has its lanes of a spectrum in part j / jobsInPart, from point first + j % jobsInPart * step on.
struct SpectrumAt {
  std::array<Buffer, 4> parts;
  std::uint32_t jobsInPart = 1, first = 0, step = 0;
};

// What a tail pass works on. It reads `lines` unless fromSpectrum, and leaves there the product if toProduct, else
// rubbish. With timesPartner, the spectrum of the partner's lines multiplies them, and `factor` multiplies the partner.
struct TailOperands {
  Buffer lines;
  SpectrumAt spectrum = {};
  Buffer factor = {}, partner = {};
};

class Transform {
public:
  Transform(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload);

  Device& device() const { return device_; }
  const Plan& plan() const { return plan_; }
  std::uint32_t exponent() const { return exponent_; }
  void setStagger(std::uint32_t nanoseconds) { plan_.stagger = nanoseconds; }
  Queue& queue() { return queue_; }
  Programs& programs() { return programs_; }

  // A buffer for one residue. It is used again once every copy of the handle is gone.
  Buffer acquire();
  static bool hasOneHolder(const Buffer& buffer) { return buffer.use_count() == 2; }  // beside the pool
  void releaseIdleBuffers();
  SpectrumAt wholeSpectrum(Buffer buffer) const;

  // `out` may be `in` only from a product to lines.
  void wordsToLines(const Buffer& out, const Buffer& in);
  void productToWords(const Buffer& out, const Buffer& in, Step step);
  void productToLines(const Buffer& out, const Buffer& in, Step step);

  void tail(std::uint32_t mode, const TailOperands& operands);

  // Squares a product `count` times in place, with the next of `steps` before each carry.
  void squareRun(const Buffer& product, std::uint64_t count, Steps& steps);

  // On words.
  void unpack(const Buffer& out, const mpz_class& value);
  // Waits. The signed sum of what the words have in `count` 64-bit limbs from `first` on, cyclically.
  mpz_class pack(const Buffer& in, std::uint32_t first, std::uint32_t count);
  std::uint32_t limbs() const { return exponent_ / 64 + (exponent_ % 64 != 0 ? 1 : 0); }
  void addWords(const Buffer& out, const Buffer& x, const Buffer& y, bool subtracts);
  bool onlyFirstIsNonZero(const Buffer& first, const Buffer& second);  // waits

  Health health();  // waits

private:
  Transform(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload, Tables tables);
  void launchCarry(Source source, const Buffer& out, const Buffer& in, std::uint32_t mode, Step step);
  void launchTail(Source source, std::uint32_t mode, const TailOperands& operands);
  // The middle passes, if the plan has any, into a buffer of tiles and back.
  Buffer linesToTiles(const Buffer& lines, bool reads);
  void tilesToLines(const Buffer& lines, const Buffer& tiles);
  void launchMany(const Buffer& product, std::uint32_t count, Steps& steps);
  void launchMiddle(std::size_t middle, const char* entry, const Buffer& out, const Buffer& in);
  void launchOnWords(const char* entry, std::size_t items, std::initializer_list<Kernel::Argument> arguments);

  Device& device_;
  Plan plan_;
  std::uint32_t exponent_;
  Workload workload_;
  Buffer tables_, control_;
  Programs programs_;
  std::vector<Buffer> pool_;
  Queue queue_;
  std::uint32_t tickets_ = 0, jobsDone_ = 0;  // where the device's counters stand after the work enqueued so far
};

}  // namespace tyto

#include "transform/transform.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/mersenne.h"

namespace tyto {
namespace {

// As in kernels/passes/carry_job.cl and kernels/words/control.cl.
enum CarryMode : std::uint32_t { fromWords = 1, toWords = 2 };
enum ControlWord : std::size_t { worstRisk = 0, timedOut = 1, nonZero = 2 };

std::size_t groupsFor(std::size_t items) { return (items + smallGroup - 1) / smallGroup; }

}  // namespace

Transform::Transform(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload)
    : Transform{device, plan, exponent, workload, makeTables(plan, exponent)} {}

Transform::Transform(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload, Tables tables)
    : device_{device},
      plan_{plan},
      exponent_{exponent},
      workload_{workload},
      tables_{device.allocate(tables.contents.size() * 8, tables.contents.data())},
      control_{device.allocate(4 * plan.controlWords())},
      programs_{device, plan, exponent, workload, std::move(tables)},
      queue_{device} {}

Buffer Transform::acquire() {
  const auto idle = std::find_if(pool_.begin(), pool_.end(), [](const Buffer& b) { return b.use_count() == 1; });
  return idle != pool_.end() ? *idle : pool_.emplace_back(device_.allocate(plan_.residueBytes()));
}

void Transform::releaseIdleBuffers() {
  std::erase_if(pool_, [](const Buffer& buffer) { return buffer.use_count() == 1; });
}

SpectrumAt Transform::wholeSpectrum(Buffer buffer) const {
  return {{std::move(buffer)}, plan_.tailJobs(), 0, plan_.stripLanes()};
}

void Transform::launchCarry(Source source, const Buffer& out, const Buffer& in, std::uint32_t mode, Step step) {
  const std::uint32_t tickets = mode == 0 ? plan_.carryJobs() : 0;
  queue_.launch(programs_.kernel(source, "carryFused", source == Source::quickCarry && step.sum ? ofSum : 0),
                std::max(tickets, plan_.carryTiles()),
                {out, in, tables_, control_, mode, tickets_, step.factor, step.bit}, 2 * plan_.residueBytes());
  tickets_ += tickets;
}

void Transform::wordsToLines(const Buffer& out, const Buffer& in) {
  launchCarry(Source::carry, out, in, fromWords, {});
}

void Transform::productToWords(const Buffer& out, const Buffer& in, Step step) {
  launchCarry(Source::carry, out, in, toWords, step);
}

void Transform::productToLines(const Buffer& out, const Buffer& in, Step step) {
  const bool quick = programs_.multipliesQuickly() && step.factor == 1 && step.bit == Step::noBit;
  if (plan_.fusion != waitFree) return launchCarry(quick ? Source::quickCarry : Source::carry, out, in, 0, step);
  const Buffer words = acquire();
  productToWords(words, in, step);
  wordsToLines(out, words);
}

void Transform::launchMiddle(std::size_t middle, const char* entry, const Buffer& out, const Buffer& in) {
  const std::size_t butterflies = std::size_t{2} * plan_.rows() * (plan_.height() / plan_.middleRadices[middle]);
  queue_.launch(programs_.kernel(Source::middle, entry, middle), groupsFor(butterflies), {out, in, tables_},
                2 * plan_.residueBytes());
}

Buffer Transform::linesToTiles(const Buffer& lines, bool reads) {
  const std::size_t middles = plan_.middleRadices.size();
  Buffer tiles = middles == 0 ? lines : acquire();
  for (std::size_t i = 0; i < middles && reads; ++i)
    launchMiddle(i, "transposeIn", i + 1 == middles ? tiles : lines, lines);
  return tiles;
}

void Transform::tilesToLines(const Buffer& lines, const Buffer& tiles) {
  const std::size_t middles = plan_.middleRadices.size();
  for (std::size_t i = middles; i > 0; --i) launchMiddle(i - 1, "transposeOut", lines, i == middles ? tiles : lines);
}

void Transform::launchTail(Source source, std::uint32_t mode, const TailOperands& operands) {
  const auto& [lines, spectrum, factor, partner] = operands;
  const bool partnerChanges = partner && factor;
  const Buffer tiles = linesToTiles(lines, (mode & fromSpectrum) == 0);
  const Buffer partnerTiles = partner ? linesToTiles(partner, true) : nullptr;
  const auto& parts = spectrum.parts;
  queue_.launch(programs_.kernel(source, "tailFused", source == Source::fixedTail ? mode : 0), plan_.tailJobs(),
                {tiles, partnerTiles, tables_, mode, parts[0], parts[1], parts[2], parts[3], spectrum.jobsInPart,
                 spectrum.first, spectrum.step, factor},
                (1 + std::popcount(mode & (toSpectrum | toProduct | multiplies | timesPartner)) + int{partnerChanges}) *
                    plan_.residueBytes());
  if ((mode & toProduct) != 0) tilesToLines(lines, tiles);
  if (partnerChanges) tilesToLines(partner, partnerTiles);
}

void Transform::tail(std::uint32_t mode, const TailOperands& operands) {
  launchTail(programs_.hasFixedTail(mode) ? Source::fixedTail : Source::tail, mode, operands);
}

void Transform::launchMany(const Buffer& product, std::uint32_t count, Steps& steps) {
  const std::uint32_t bit = Steps{steps}.next().bit;
  std::uint64_t triples = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (steps.next().factor == 3) triples |= std::uint64_t{1} << i;
  }
  const std::uint32_t jobs = count * (plan_.carryJobs() + plan_.tailJobs());
  const std::uint32_t groups = plan_.residentGroups(device_.info().computeUnits);
  queue_.launch(programs_.kernel(Source::many, "squareMany"), groups,
                {product, tables_, control_, count, tickets_, jobsDone_, plan_.stagger, triples, bit},
                4 * plan_.residueBytes() * count);
  tickets_ += jobs + groups;  // every group ends on one ticket too many
  jobsDone_ += jobs;
}

void Transform::squareRun(const Buffer& product, std::uint64_t count, Steps& steps) {
  const bool quick = workload_ != Workload::multiply && (steps.kind() == Workload::square || steps.kind() == workload_);
  const std::uint64_t batch = steps.kind() == Workload::squareAndTriple ? std::min(plan_.batch, 64U) : plan_.batch;
  while (count > 0) {
    std::uint64_t done = 1;
    if (quick && plan_.fusion == manyPerLaunch) {
      done = std::min(count, batch);
      launchMany(product, static_cast<std::uint32_t>(done), steps);
    } else if (quick && plan_.fusion == fusedCarry) {
      launchCarry(Source::quickCarry, product, product, 0, steps.next());
      launchTail(Source::quickTail, squares | toProduct, {product});
    } else {
      productToLines(product, product, steps.next());
      tail(squares | toProduct, {product});
    }
    count -= done;
  }
}

void Transform::launchOnWords(const char* entry, std::size_t items, std::initializer_list<Kernel::Argument> arguments) {
  queue_.launch(programs_.kernel(Source::words, entry), groupsFor(items), arguments, items * 32);
}

void Transform::unpack(const Buffer& out, const mpz_class& value) {
  const Buffer bits = acquire();
  const std::string_view bytes = bytesOf(value);
  queue_.clear(bits, std::size_t{8} * limbs());
  if (!bytes.empty()) queue_.write(bits, bytes.data(), bytes.size());
  launchOnWords("unpack", plan_.words() / 4, {out, bits});
}

mpz_class Transform::pack(const Buffer& in, std::uint32_t first, std::uint32_t count) {
  static_assert(sizeof(mp_limb_t) == 8 && std::endian::native == std::endian::little);
  const Buffer bits = acquire();
  launchOnWords("pack", count, {bits, in, control_, first, count});
  std::array<mpz_class, 2> parts;  // the positive words and the negative ones
  for (std::size_t i = 0; i < 2; ++i) {
    queue_.read(mpz_limbs_write(parts[i].get_mpz_t(), count), bits, std::size_t{8} * count, 8 * i * count);
    mpz_limbs_finish(parts[i].get_mpz_t(), count);
  }
  parts[0] -= parts[1];
  return std::move(parts[0]);
}

void Transform::addWords(const Buffer& out, const Buffer& x, const Buffer& y, bool subtracts) {
  launchOnWords("addWords", plan_.words() / 4, {out, x, y, std::uint32_t{subtracts}});
}

bool Transform::onlyFirstIsNonZero(const Buffer& first, const Buffer& second) {
  launchOnWords("flagNonZero", plan_.words() / 4, {control_, first, 0U});
  launchOnWords("flagNonZero", plan_.words() / 4, {control_, second, 1U});
  std::array<std::uint32_t, nonZero + 2> status{};
  queue_.read(status.data(), control_, sizeof status);
  const bool answer = status[nonZero] == 1 && status[nonZero + 1] == 0;
  status[nonZero] = status[nonZero + 1] = 0;
  queue_.write(control_, status.data(), sizeof status);
  return answer;
}

Health Transform::health() {
  std::array<std::uint32_t, nonZero> status{};
  queue_.read(status.data(), control_, sizeof status);
  queue_.clear(control_, sizeof status);
  if (status[timedOut] != 0) plan_.fusion = waitFree;
  const float risk = std::bit_cast<float>(status[worstRisk]);
  return {risk <= 0.5F ? risk : 0.5, status[timedOut] != 0};
}

}  // namespace tyto

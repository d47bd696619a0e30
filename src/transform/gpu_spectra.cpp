#include "transform/gpu_spectra.h"

#include <algorithm>

#include "support/errors.h"
#include "transform/constants.h"

namespace tyto {
namespace {

// The maps as the kernel reads them. A step along any of its dimensions is that many times the other radices along the
// sequences, so positions add up as the indices do.
std::vector<std::uint32_t> crossMaps(const Convolution& convolution, const CrossShape& shape) {
  const std::uint32_t length = shape.length();
  std::vector<std::uint32_t> entries;
  for (const auto* map : {&convolution.left, &convolution.right, &convolution.output}) {
    for (std::uint32_t position = 0; position < length; ++position) {
      std::uint32_t index = 0, stride = length;
      for (const std::uint32_t radix : shape.radices) index += position / (stride /= radix) % radix * (length / radix);
      entries.push_back((*map)[index % length]);
    }
  }
  return entries;
}

}  // namespace

GpuSpectra::GpuSpectra(GpuEngine& engine, std::uint32_t localBytes)
    : Spectra{engine},
      gpu_{engine},
      transform_{engine.transform_},
      shapes_{crossShapes(transform_.plan(), localBytes)} {}

std::uint64_t GpuSpectra::bytesPerSlot() const {
  const Plan& plan = transform_.plan();
  return std::uint64_t{plan.spectrumLanes()} * plan.field->elemBytes();
}

std::uint32_t GpuSpectra::scratchSlots() const {
  const Plan& plan = transform_.plan();
  return plan.middleRadices.empty() && plan.fusion != waitFree ? 0 : 1;
}

std::vector<std::uint32_t> GpuSpectra::lengths() const {
  std::vector<std::uint32_t> all;
  for (const auto& entry : shapes_) all.push_back(entry.first);
  return all;
}

std::uint32_t GpuSpectra::lanesInPart(std::uint32_t part) const {
  const Plan& plan = transform_.plan();
  const auto jobsBelow = [&](std::uint32_t end) { return std::min(end * jobsInPart(), plan.tailJobs()); };
  return (jobsBelow(part + 1) - jobsBelow(part)) * plan.stripLanes();
}

void GpuSpectra::allocate(std::uint32_t slots) {
  parts_ = {};
  slots_ = slots;
  Device& device = transform_.device();
  const std::uint64_t elemBytes = transform_.plan().field->elemBytes();
  if (slots * elemBytes * lanesInPart(0) > std::min(device.info().maxBufferBytes, elemBytes << 32)) {
    throw DeviceMemoryError{fmt::format("{} has no buffers for {} spectra", device.info().name, slots)};
  }
  std::array<Buffer, 4> parts;
  for (std::uint32_t part = 0; part < 4; ++part) parts[part] = device.allocate(slots * elemBytes * lanesInPart(part));
  parts_ = std::move(parts);
}

SpectrumAt GpuSpectra::slotAt(std::uint32_t slot) const {
  const std::uint32_t strip = transform_.plan().stripLanes();
  return {parts_, jobsInPart(), slot * strip, slots_ * strip};
}

Buffer GpuSpectra::takeLines(Value& x) {
  if (x.form == GpuEngine::Form::spectrum) gpu_.throughTail(x, 0);
  return gpu_.takeLines(x);
}

void GpuSpectra::store(std::uint32_t slot, const Residue& x) {
  Value copy = GpuEngine::valueOf(x);
  transform_.tail(toSpectrum, {takeLines(copy), slotAt(slot)});
}

Residue GpuSpectra::load(std::uint32_t slot) {
  Buffer product = transform_.acquire();
  transform_.tail(fromSpectrum | toProduct, {product, slotAt(slot)});
  auto value = std::make_unique<Value>(std::move(product), GpuEngine::Form::product);
  value->step.sum = true;
  return value;
}

void GpuSpectra::storeAndAdvance(std::uint32_t slot, Residue& term, Residue& ratio, const Multiplier& growth) {
  Value &x = GpuEngine::valueOf(term), &y = GpuEngine::valueOf(ratio);
  const TailOperands operands{takeLines(x), slotAt(slot), static_cast<Value&>(*growth).buffer, takeLines(y)};
  transform_.tail(timesPartner | toSpectrum | multiplies | toProduct, operands);
  x = {operands.lines, GpuEngine::Form::product};
  y = {operands.partner, GpuEngine::Form::product};
}

void GpuSpectra::multiplyBySlot(Residue& x, std::uint32_t slot) {
  Value& value = GpuEngine::valueOf(x);
  const TailOperands operands{.lines = takeLines(value), .partner = takeLines(GpuEngine::valueOf(load(slot)))};
  transform_.tail(timesPartner | toProduct, operands);
  value = {operands.lines, GpuEngine::Form::product};
}

void GpuSpectra::buildCross(const CrossShape& shape) {
  const Plan& plan = transform_.plan();
  const std::uint32_t length = shape.length();
  const FieldConstants constants{*plan.field, length};
  Defines defines;
  defines.set("RECIPROCAL", constantList({constants.root(0, length)}));
  constants.defineButterflies(defines, {shape.radices.begin(), shape.radices.end()});
  defines.setUnsigned("LENGTH", length);
  defines.setUnsigned("STAGES", shape.radices.size());
  defines.setUnsigned("CROSS_RADICES", packedRadices(shape.radices));
  defines.setUnsigned("LANES", shape.lanes);
  defines.setUnsigned("STRIP_LANES", plan.stripLanes());
  defines.setUnsigned("GROUPS_AT_ONCE", shape.groups * transform_.device().info().computeUnits);
  defines.setUnsigned("TILE_ELEMS", shape.tileElems());
  defines.setUnsigned("TABLE_ELEMS", 0);
  defines.set("PADDED", shape.padded());
  defines.set("THREADS", shape.threads);
  defines.set("PTX", plan.ptx);
  defines.set("KEEP", 0);

  Device& device = transform_.device();
  const std::string options = defines.options(plan.ptx != 0 ? shape.registers : 0);
  kernel_ = Kernel{device.build(kernelSource("passes/cross.cl"), options), "crossLanes", "cross", shape.threads};
  maps_ = device.allocate(std::size_t{12} * length);
}

void GpuSpectra::cross(const Convolution& convolution) {
  const CrossShape& shape = shapes_.at(convolution.output.size());
  std::vector<std::uint32_t> entries = crossMaps(convolution, shape);
  if (entries.size() != entries_.size()) buildCross(shape);
  if (entries != entries_) transform_.queue().write(maps_, entries.data(), 4 * entries.size());
  entries_ = std::move(entries);

  // A launch has no more arithmetic than a squaring of 2^26 words.
  const std::uint32_t lanesPerLaunch = (1 << 25) / (shape.lanes * shape.length()) * shape.lanes;
  const std::uint64_t used = entries_.size() - std::count(entries_.begin(), entries_.end(), Convolution::none);
  for (std::uint32_t part = 0; part < 4; ++part) {
    const std::uint32_t end = lanesInPart(part);
    for (std::uint32_t first = 0; first < end; first += lanesPerLaunch) {
      const std::uint32_t lanes = std::min(lanesPerLaunch, end - first);
      transform_.queue().launch(kernel_, lanes / shape.lanes,
                                {parts_[part], slots_, maps_, convolution.rotation, first, end},
                                used * lanes * transform_.plan().field->elemBytes());
    }
  }
}

}  // namespace tyto

#include "transform/gpu_spectra.h"

#include <algorithm>

#include "support/errors.h"
#include "transform/constants.h"

namespace tyto {
namespace {

// As twistsOf in cross.cl reads it.
std::vector<ElemBits> crossTable(const FieldConstants& constants, const CrossShape& shape, Defines& defines) {
  const PassShape stages{shape.radices, 1};
  std::vector<ElemBits> table{constants.root(0, shape.length())};
  std::vector<std::size_t> offsets;
  for (std::size_t stage = 0; stage < shape.radices.size(); ++stage) {
    const std::int64_t blocks = stages.blocks(stage), stride = stages.stride(stage);
    for (const bool inverse : {false, true}) {
      offsets.push_back(table.size());
      for (std::uint32_t power = 1; power < shape.radices[stage]; power *= 2) {
        for (std::int64_t i = 0; i < (inverse ? stride : blocks); ++i) {
          const std::int64_t k = inverse ? -i * blocks : frequencyOf(i, std::span{shape.radices}.first(stage)) * stride;
          table.push_back(constants.root(k * power));
        }
      }
    }
  }
  defines.set("CROSS_TWIST_OFFSETS", fmt::join(offsets, ","));
  return table;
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

std::vector<std::uint32_t> GpuSpectra::lengths() const {
  std::vector<std::uint32_t> all;
  for (const auto& entry : shapes_) all.push_back(entry.first);
  return all;
}

void GpuSpectra::allocate(std::uint32_t slots) {
  parts_ = {};
  slots_ = slots;
  Device& device = transform_.device();
  const std::uint64_t indexable = (std::uint64_t{1} << 32) * transform_.plan().field->elemBytes();
  if (slotsInPart(0) * bytesPerSlot() > std::min(device.info().maxBufferBytes, indexable)) {
    throw DeviceMemoryError{fmt::format("{} has no buffers for {} spectra", device.info().name, slots)};
  }
  std::array<Buffer, 4> parts;
  for (std::uint32_t part = 0; part < 4; ++part) parts[part] = device.allocate(slotsInPart(part) * bytesPerSlot());
  parts_ = std::move(parts);
}

SpectrumAt GpuSpectra::slotAt(std::uint32_t slot) const {
  const std::uint32_t strip = transform_.plan().stripLanes();
  return {parts_[slot % 4], slot / 4 * strip, slotsInPart(slot % 4) * strip};
}

Buffer GpuSpectra::takeLines(Value& x) {
  if (x.form == GpuEngine::Form::spectrum) gpu_.throughTail(x, 0);
  return gpu_.takeLines(x);
}

void GpuSpectra::store(std::uint32_t slot, const Residue& x) {
  Value copy = GpuEngine::valueOf(x);
  transform_.tail(takeLines(copy), toSpectrum, slotAt(slot));
}

Residue GpuSpectra::load(std::uint32_t slot) {
  Buffer product = transform_.acquire();
  transform_.tail(product, fromSpectrum | toProduct, slotAt(slot));
  auto value = std::make_unique<Value>(std::move(product), GpuEngine::Form::product);
  value->step.sum = true;
  return value;
}

void GpuSpectra::keepAndMultiply(Value& x, const SpectrumAt& spectrum, const SpectrumAt& factor) {
  Buffer lines = takeLines(x);
  transform_.tail(lines, toSpectrum | multiplies | toProduct, spectrum, factor);
  x = {std::move(lines), GpuEngine::Form::product};
}

void GpuSpectra::storeAndAdvance(std::uint32_t slot, Residue& term, Residue& ratio, const Multiplier& growth) {
  const SpectrumAt oldRatio = transform_.wholeSpectrum(transform_.acquire());
  keepAndMultiply(GpuEngine::valueOf(ratio), oldRatio, transform_.wholeSpectrum(static_cast<Value&>(*growth).buffer));
  keepAndMultiply(GpuEngine::valueOf(term), slotAt(slot), oldRatio);
}

void GpuSpectra::buildCross(const CrossShape& shape) {
  const Plan& plan = transform_.plan();
  const std::uint32_t length = shape.length();
  const FieldConstants constants{*plan.field, length};
  Defines defines;
  const std::vector<ElemBits> table = crossTable(constants, shape, defines);
  constants.defineButterflies(defines, {shape.radices.begin(), shape.radices.end()});
  defines.setUnsigned("LENGTH", length);
  defines.setUnsigned("STAGES", shape.radices.size());
  defines.setUnsigned("CROSS_RADICES", packedRadices(shape.radices));
  defines.setUnsigned("LANES", shape.lanes);
  defines.setUnsigned("STRIP_LANES", plan.stripLanes());
  defines.setUnsigned("ALL_LANES", plan.spectrumLanes());
  defines.setUnsigned("GROUPS_AT_ONCE", shape.groups * transform_.device().info().computeUnits);
  defines.setUnsigned("TILE_ELEMS", shape.tileElems());
  defines.setUnsigned("TABLE_ELEMS", table.size());
  defines.set("PADDED", shape.padded());
  defines.set("THREADS", shape.threads);
  defines.set("PTX", plan.ptx);
  defines.set("KEEP", 0);

  Device& device = transform_.device();
  const std::string options = defines.options(plan.ptx != 0 ? shape.registers : 0);
  kernel_ = Kernel{device.build(kernelSource("passes/cross.cl"), options), "crossLanes", "cross", shape.threads};
  const std::vector<std::uint64_t> words = tableWords(*plan.field, table);
  roots_ = device.allocate(8 * words.size(), words.data());
  maps_ = device.allocate(std::size_t{12} * length);
}

void GpuSpectra::cross(const Convolution& convolution) {
  const CrossShape& shape = shapes_.at(convolution.output.size());
  std::vector<std::uint32_t> entries = convolution.left;
  entries.insert(entries.end(), convolution.right.begin(), convolution.right.end());
  entries.insert(entries.end(), convolution.output.begin(), convolution.output.end());
  if (entries.size() != entries_.size()) buildCross(shape);
  if (entries != entries_) transform_.queue().write(maps_, entries.data(), 4 * entries.size());
  entries_ = std::move(entries);

  // A launch has no more arithmetic than a squaring of 2^26 words.
  const Plan& plan = transform_.plan();
  const std::uint32_t groups = plan.spectrumLanes() / shape.lanes;
  const std::uint32_t groupsPerLaunch = (1 << 25) / (shape.lanes * shape.length());
  const std::uint64_t used = entries_.size() - std::count(entries_.begin(), entries_.end(), Convolution::none);
  for (std::uint32_t first = 0; first < groups; first += groupsPerLaunch) {
    const std::uint32_t count = std::min(groupsPerLaunch, groups - first);
    transform_.queue().launch(
        kernel_, count,
        {parts_[0], parts_[1], parts_[2], parts_[3], slots_, maps_, convolution.rotation, roots_, first},
        used * count * shape.lanes * plan.field->elemBytes());
  }
}

}  // namespace tyto

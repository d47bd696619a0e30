// The number types that a transform can run on, and how many bits a word of each can hold.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tyto {

// Numbered as in kernels/field/real.cl.
enum class Arithmetic { none, fp64, gf61, gf31, fp32 };

struct Field {
  std::string_view name;
  Arithmetic main, second;
  // The longest words, on average, at 2^23 words, and what each doubling of the length takes off.
  double bitsAtReference, bitsPerDoubling;

  bool fused() const { return main == Arithmetic::fp64 && second == Arithmetic::none; }
  bool needsFp64() const { return main == Arithmetic::fp64; }
  unsigned elemBytes() const { return second == Arithmetic::none || main == Arithmetic::gf31 ? 16 : 24; }
  // Its passes need many more registers, and much more code.
  bool heavy() const { return main == Arithmetic::gf61 || elemBytes() > 16; }
  bool hasRootsOfOrder(std::uint64_t order) const;

  double maxBitsPerWord(std::uint32_t words) const;
};

std::span<const Field> allFields();
const Field* findField(std::string_view name);  // null if there is none

// Below this, a carry could outlast the four words that absorb it.
double minBitsPerWord(std::uint32_t words);

// The base-2 logarithm of the standard deviation of a carry after squaring a random residue.
double carryBits(double bitsPerWord, std::uint32_t words);

}  // namespace tyto

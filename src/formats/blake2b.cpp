#include "formats/blake2b.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tyto {
namespace {

using BlakeState = std::array<std::uint64_t, 8>;
constexpr std::size_t blakeBlockBytes = 128;

constexpr BlakeState blakeStart{0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                                0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

// The order of the message words in each round: one hex digit each, from the left.
constexpr std::array<std::uint64_t, 10> blakeOrders{
    0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
    0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};

void blakeCompress(BlakeState& state, std::string_view block, std::uint64_t bytesSoFar, bool last) {
  std::array<std::uint64_t, 16> message{}, v{};
  block.copy(reinterpret_cast<char*>(message.data()), block.size());
  std::copy(state.begin(), state.end(), v.begin());
  std::copy(blakeStart.begin(), blakeStart.end(), v.begin() + 8);
  v[12] ^= bytesSoFar;
  if (last) v[14] = ~v[14];
  for (unsigned round = 0; round < 12; ++round) {
    std::uint64_t order = blakeOrders[round % 10];
    for (unsigned i = 0; i < 8; ++i) {  // four columns, then four diagonals
      const auto cell = [&](unsigned row) -> std::uint64_t& { return v[4 * row + (i + i / 4 * row) % 4]; };
      for (const auto& [first, second] : {std::array{32, 24}, std::array{16, 63}}) {
        order = std::rotl(order, 4);
        cell(0) += cell(1) + message[order % 16];
        cell(3) = std::rotr(cell(3) ^ cell(0), first);
        cell(2) += cell(3);
        cell(1) = std::rotr(cell(1) ^ cell(2), second);
      }
    }
  }
  for (unsigned i = 0; i < 8; ++i) state[i] ^= v[i] ^ v[i + 8];
}

}  // namespace

std::uint64_t blake2b64(std::string_view bytes) {
  BlakeState state = blakeStart;
  state[0] ^= 0x01010008;  // sequential, no key, 8 bytes of digest
  std::size_t done = 0;
  do {
    const std::string_view block = bytes.substr(done, blakeBlockBytes);
    done += block.size();
    blakeCompress(state, block, done, done == bytes.size());
  } while (done < bytes.size());
  return state[0];
}

}  // namespace tyto

// BLAKE2b (RFC 7693), which Nettle lacks. The LL savefiles of gpuOwl 6 are its only use.
#pragma once

#include <cstdint>
#include <string_view>

namespace tyto {

// The unkeyed digest of length 8, as a little-endian integer.
std::uint64_t blake2b64(std::string_view bytes);

}  // namespace tyto

// CDNA's buffer loads, whose address is a scalar base, a scalar offset and 32 bits from each lane. For kernel files
// only.
#pragma once

#include <array>
#include <utility>

#include "arch/amd/matrix.hpp"

namespace rook {

#ifdef __AMDGCN__
// The intrinsics, since clang has builtins for them only from version 19 on.
#define ROOK_BUFFER_LOAD(BYTES, TYPE, ...)                                \
  __device__ __VA_ARGS__ buffer_load_##BYTES(Registers<int, 4>, int, int, \
                                             int) __asm("llvm.amdgcn.raw.buffer.load." TYPE);
ROOK_BUFFER_LOAD(1, "i8", std::uint8_t)
ROOK_BUFFER_LOAD(2, "i16", std::uint16_t)
ROOK_BUFFER_LOAD(4, "i32", std::uint32_t)
ROOK_BUFFER_LOAD(8, "v2i32", Registers<std::uint32_t, 2>)
ROOK_BUFFER_LOAD(16, "v4i32", Registers<std::uint32_t, 4>)
#undef ROOK_BUFFER_LOAD
#endif

// That many bytes, of which fewer than four are padded with zeros.
template <int Bytes> using Loaded = Vec<std::uint32_t, divide_up(Bytes, 4)>;

// At any alignment.
template <int Bytes> ROOK_DEVICE Loaded<Bytes> load_bytes(const std::byte* address) {
  Loaded<Bytes> words{};
  __builtin_memcpy(&words, address, Bytes);
  return words;
}

// Both members must be the same in all lanes.
struct Buffer {
  const std::byte* base;
  bool exists;  // otherwise loads give zero, and touch no memory

  // The offsets must add up to less than 2^31.
  template <int Bytes> ROOK_DEVICE Loaded<Bytes> load(int lane_offset, int scalar_offset) const {
#ifdef __AMDGCN__
    constexpr int raw_words = 0x20000;
    const auto address = reinterpret_cast<std::uint64_t>(base);
    const Registers<int, 4> descriptor{static_cast<int>(address), static_cast<int>(address >> 32),
                                       exists ? INT32_MAX : 0, raw_words};
    if constexpr (Bytes == 1) return {buffer_load_1(descriptor, lane_offset, scalar_offset, 0)};
    if constexpr (Bytes == 2) return {buffer_load_2(descriptor, lane_offset, scalar_offset, 0)};
    if constexpr (Bytes == 4) return {buffer_load_4(descriptor, lane_offset, scalar_offset, 0)};
    if constexpr (Bytes == 8) return bits_as<Loaded<8>>(buffer_load_8(descriptor, lane_offset, scalar_offset, 0));
    if constexpr (Bytes == 16) return bits_as<Loaded<16>>(buffer_load_16(descriptor, lane_offset, scalar_offset, 0));
#else
    return exists ? load_bytes<Bytes>(base + static_cast<unsigned>(lane_offset) + scalar_offset) : Loaded<Bytes>{};
#endif
  }
};

// The same value in scalar registers. All lanes must have it.
template <class T> ROOK_DEVICE T in_scalar_registers(T value) {
#ifdef __AMDGCN__
  auto words = bits_as<std::array<int, sizeof(T) / 4>>(value);
  repeat<sizeof(T) / 4>([&](int i) { words[i] = __builtin_amdgcn_readfirstlane(words[i]); });
  value = bits_as<T>(words);
#endif
  return value;
}

// Four of the eight bytes, each named by a byte of `picks`. Those of `low` are 0 to 3.
ROOK_DEVICE std::uint32_t permuted(std::uint32_t high, std::uint32_t low, std::uint32_t picks) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_perm(high, low, picks);
#else
  const std::uint64_t both = std::uint64_t{high} << 32 | low;
  std::uint32_t word = 0;
  repeat<4>([&](int i) { word |= static_cast<std::uint32_t>(both >> 8 * (picks >> 8 * i & 7) & 0xff) << 8 * i; });
  return word;
#endif
}

// The compiler moves no instruction across this.
ROOK_DEVICE void keep_order() {
#ifdef __AMDGCN__
  __builtin_amdgcn_sched_barrier(0);
#endif
}

// As repeat, for bodies that are too large for the compiler to unroll on request.
template <int Count, class Body> ROOK_DEVICE void repeat_in_full(Body&& body) {
#ifdef __AMDGCN__
  [&]<int... Index>(std::integer_sequence<int, Index...>) {
    (body(Index), ...);
  }(std::make_integer_sequence<int, Count>{});
#else
  repeat<Count>(body);
#endif
}

}  // namespace rook

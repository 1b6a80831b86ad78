// How AMD's mainloops move data: buffer loads, whose address is a scalar base, a scalar offset and 32 bits from each
// lane, and the instructions that rearrange it. For kernel files only.
#pragma once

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

template <class T> using InLds = __attribute__((address_space(3))) T*;
__device__ void buffer_load_lds(Registers<int, 4>, InLds<void>, int, int, int, int,
                                int) __asm("llvm.amdgcn.raw.buffer.load.lds");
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
    const auto descriptor = this->descriptor();
    if constexpr (Bytes == 1) return {buffer_load_1(descriptor, lane_offset, scalar_offset, 0)};
    if constexpr (Bytes == 2) return {buffer_load_2(descriptor, lane_offset, scalar_offset, 0)};
    if constexpr (Bytes == 4) return {buffer_load_4(descriptor, lane_offset, scalar_offset, 0)};
    if constexpr (Bytes == 8) return bits_as<Loaded<8>>(buffer_load_8(descriptor, lane_offset, scalar_offset, 0));
    if constexpr (Bytes == 16) return bits_as<Loaded<16>>(buffer_load_16(descriptor, lane_offset, scalar_offset, 0));
#else
    return exists ? load_bytes<Bytes>(base + static_cast<unsigned>(lane_offset) + scalar_offset) : Loaded<Bytes>{};
#endif
  }

  // CDNA4: each lane's 16 bytes go straight to LDS, side by side from `first` on. await_loads() waits for them.
  ROOK_DEVICE void load_to_lds(int lane_offset, std::byte* first) const {
#ifdef __AMDGCN__
    buffer_load_lds(descriptor(), (InLds<void>)first, 16, lane_offset, 0, 0, 0);
#else
    reinterpret_cast<Loaded<16>*>(first)[lane_index()] = load<16>(lane_offset, 0);
#endif
  }

#ifdef __AMDGCN__
  ROOK_DEVICE Registers<int, 4> descriptor() const {
#if defined(__GFX9__)
    constexpr int raw_words = 0x20000;
#elif defined(__GFX10__)
    constexpr int raw_words = 0x31014000;
#else
    constexpr int raw_words = 0x31004000;
#endif
    const auto address = reinterpret_cast<std::uint64_t>(base);
    return {static_cast<int>(address), static_cast<int>(address >> 32), exists ? INT32_MAX : 0, raw_words};
  }
#endif
};

ROOK_DEVICE void await_loads() {
#ifdef __gfx950__
  constexpr int only_loads = 0x0f70;  // the other counters' fields are full
  __builtin_amdgcn_s_waitcnt(only_loads);
#endif
}

// CDNA4: 16 lanes read eight bytes of LDS each, which make lines of 16 elements. Lane i gets element i of each line.
template <class T> ROOK_DEVICE Loaded<8> read_transposed(const std::byte* address) {
#ifdef __gfx950__
  if constexpr (sizeof(T) == 2) {
    return bits_as<Loaded<8>>(__builtin_amdgcn_ds_read_tr16_b64_v4i16((InLds<Registers<short, 4>>)address));
  } else {
    return bits_as<Loaded<8>>(__builtin_amdgcn_ds_read_tr8_b64_v2i32((InLds<Registers<int, 2>>)address));
  }
#else
  constexpr int length = 8 / sizeof(T), lanes_in_line = 16 / length;
  const int lane = lane_index();
  Vec<T, length> elements;
  repeat<length>([&](int line) {
    const std::byte* read = shuffle(address, lane / 16 * 16 + line * lanes_in_line + lane % 16 / length);
    elements[line] = reinterpret_cast<const T*>(read)[lane % length];
  });
  return bits_as<Loaded<8>>(elements);
#endif
}

// CDNA4: in each 32 lanes, the upper half's `first` changes places with the lower half's `second`.
ROOK_DEVICE void trade_rows(float& first, float& second) {
#ifdef __gfx950__
  const auto traded =
      __builtin_amdgcn_permlane16_swap(bits_as<unsigned>(first), bits_as<unsigned>(second), false, false);
  first = bits_as<float>(unsigned{traded[0]});
  second = bits_as<float>(unsigned{traded[1]});
#else
  float& given = lane_index() / 16 % 2 == 1 ? first : second;
  given = shuffle_xor(given, 16);
#endif
}

// The same value in scalar registers. All lanes must have it.
template <class T> ROOK_DEVICE T in_scalar_registers(T value) {
#ifdef __AMDGCN__
  value = by_words(value, [](int word) { return __builtin_amdgcn_readfirstlane(word); });
#endif
  return value;
}

// The same, and what follows from it is computed after this point, not long before and into other registers.
template <class T> ROOK_DEVICE T pinned(T value) {
#ifdef __AMDGCN__
  value = by_words(in_scalar_registers(value), [](int word) {
    asm volatile("" : "+s"(word));
    return word;
  });
#endif
  return value;
}

// A kernel's arguments, which are then loaded anew. Otherwise they would be kept, in more registers than there are.
template <class Kernel> ROOK_DEVICE const Kernel& read_again(const Kernel& kernel) {
#ifdef __AMDGCN__
  auto* address = (__attribute__((address_space(4))) const Kernel*)&kernel;
  asm volatile("" : "+s"(address));
  return *(const Kernel*)address;
#else
  return kernel;  // NOLINT(bugprone-return-const-ref-from-parameter): it is never a temporary
#endif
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

// Among the waves of a SIMD.
template <int Priority> ROOK_DEVICE void set_priority() {
#ifdef __AMDGCN__
  __builtin_amdgcn_s_setprio(Priority);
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

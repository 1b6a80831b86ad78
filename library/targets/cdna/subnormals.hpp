// CDNA2's 16-bit MFMA flushes subnormal inputs and results to zero. This keeps them from the mainloop.
#pragma once

#include "arch/amd/buffer.hpp"

namespace rook::cdna {

template <class T> ROOK_DEVICE bool flushes() { return sizeof(T) == 2 && target_family().generation == 2; }

// Sees one factor's pieces on their way into LDS, and notes whether the MFMA may get any of them wrong.
//
// Halves below 64 are multiplied by 2^10, which is exact and leaves no subnormal. Larger ones stay as they are, and
// must then be normal. A bfloat16 must be zero or at least 2^-56: products of those, and their sums, are multiples of
// the least normal float.
template <class T> class SubnormalGuard {
 public:
  static constexpr float factor = 1024;

  ROOK_DEVICE explicit SubnormalGuard(bool scales = false) : scales(scales) {}

  ROOK_DEVICE Loaded<8> operator()(Loaded<8> piece) {
    if constexpr (sizeof(T) == 2) {
      if (!flushes<T>()) return piece;
      repeat<2>([&](int w) {
        // Doubling drops the sign. The key is least for the largest magnitude, or else for the smallest above zero.
        const std::uint16_t twice = scales ? 0xfffe : 2;
        const Pair key = bits_as<Pair>(piece[w]) * Pair{twice, twice} - 1;
        least_ = key < least_ ? key : least_;
        if constexpr (std::is_same_v<T, Half>) piece[w] = halves_times(piece[w], scales ? factor : 1);
      });
    }
    return piece;
  }

  // Whether a scaling guard has seen a half of at least 2^exponent.
  ROOK_DEVICE bool reached(int exponent) const { return least_key() < 0x10000 - 2 * ((15 + exponent) << 10); }

  ROOK_DEVICE bool has_failed() const {
    constexpr int least_safe = std::is_same_v<T, Half> ? 1 << 10 : (127 - 56) << 7;
    return scales ? reached(6) : least_key() < 2 * least_safe - 1;
  }

  bool scales;

 private:
  using Pair = std::uint16_t __attribute__((vector_size(4)));

  ROOK_DEVICE int least_key() const { return lesser<int>(least_[0], least_[1]); }

  Pair least_ = {0xffff, 0xffff};
};

}  // namespace rook::cdna

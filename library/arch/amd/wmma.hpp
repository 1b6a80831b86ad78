// RDNA's WMMA, which exists for the narrow types only.
#pragma once

#include "arch/amd/matrix.hpp"

namespace rook {

// On RDNA3, both halves of the wave give all 16 k of a row. On RDNA4, each gives eight.
template <class T, int Generation, int Elements = Generation == 3 ? 16 : 8>
struct Wmma : AmdSquare<T, 32, Elements / per_word<T>, 16 / Elements> {
  using Sums = Registers<Arithmetic<T>, 8>;
  static constexpr const char* name = "wmma";
  static constexpr MatrixUnit unit = MatrixUnit::wmma;
  static constexpr int depth = Elements / per_word<T>;

  static ROOK_DEVICE constexpr int sum_column(int lane, int i) {
    return Generation == 3 ? lane / 16 + 2 * i : lane / 16 * 8 + i;
  }
  static constexpr double rate(const Family& family) {
    return family.matrix_unit == unit && family.generation == Generation ? family.matrix.of<T>() : 0;
  }

  static ROOK_DEVICE void multiply(const Word<T> (&a)[1][depth], const Word<T> (&b)[depth], Arithmetic<T> (&d)[8]) {
    Wmma::assign(d, add(a[0], b, bits_as<Sums>(d)));
  }

#define ROOK_WMMA(SUFFIX)                                                                                         \
  if constexpr (std::is_same_v<T, Half>) {                                                                        \
    return Wmma::template apply<Registers<NativeHalf, Elements>>(a, b, d, [](auto x, auto y, auto sums) {         \
      return __builtin_amdgcn_wmma_f32_16x16x16_f16_##SUFFIX(x, y, sums);                                         \
    });                                                                                                           \
  } else if constexpr (std::is_same_v<T, Bfloat16>) {                                                             \
    return Wmma::template apply<Registers<short, Elements>>(a, b, d, [](auto x, auto y, auto sums) {              \
      return __builtin_amdgcn_wmma_f32_16x16x16_bf16_##SUFFIX(x, y, sums);                                        \
    });                                                                                                           \
  } else {                                                                                                        \
    return Wmma::template apply<Registers<int, Elements / 4>>(a, b, d, [](auto x, auto y, auto sums) {            \
      return __builtin_amdgcn_wmma_i32_16x16x16_iu8_##SUFFIX(/*signed*/ true, x, true, y, sums, /*clamp*/ false); \
    });                                                                                                           \
  }

  // d + a b^T, for fragments of any length that the instruction divides.
  template <class Fragment> static ROOK_DEVICE Sums add(const Fragment& a, const Fragment& b, Sums d) {
    if constexpr (Generation == 3) {
      ROOK_WMMA(w32)
    } else {
      ROOK_WMMA(w32_gfx12)
    }
  }

#undef ROOK_WMMA
};

template <class T> using WmmaRdna3 = Wmma<T, 3>;
template <class T> using WmmaRdna4 = Wmma<T, 4>;

}  // namespace rook

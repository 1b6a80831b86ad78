// RDNA's WMMA, which exists for the narrow types only.
#pragma once

#include "arch/amd/matrix.hpp"

namespace rook {

#define ROOK_WMMA(SUFFIX)                                                                                         \
  if constexpr (std::is_same_v<T, Half>) {                                                                        \
    Base::template apply<Registers<NativeHalf, elements>>(a[0], b, d, [](auto x, auto y, auto sums) {             \
      return __builtin_amdgcn_wmma_f32_16x16x16_f16_##SUFFIX(x, y, sums);                                         \
    });                                                                                                           \
  } else if constexpr (std::is_same_v<T, Bfloat16>) {                                                             \
    Base::template apply<Registers<short, elements>>(a[0], b, d, [](auto x, auto y, auto sums) {                  \
      return __builtin_amdgcn_wmma_f32_16x16x16_bf16_##SUFFIX(x, y, sums);                                        \
    });                                                                                                           \
  } else {                                                                                                        \
    Base::template apply<Registers<int, elements / 4>>(a[0], b, d, [](auto x, auto y, auto sums) {                \
      return __builtin_amdgcn_wmma_i32_16x16x16_iu8_##SUFFIX(/*signed*/ true, x, true, y, sums, /*clamp*/ false); \
    });                                                                                                           \
  }

// Both halves of the wave give all 16 k of a row.
template <class T> struct WmmaRdna3 : AmdSquare<T, 32, 16 / per_word<T>, 1> {
  using Base = typename WmmaRdna3::AmdSquare;
  static constexpr const char* name = "wmma";
  static constexpr MatrixUnit unit = MatrixUnit::wmma;
  static constexpr int elements = 16;

  static ROOK_DEVICE int sum_column(int lane, int i) { return lane / 16 + 2 * i; }
  static constexpr double rate(const Family& family) {
    return family.matrix_unit == unit && family.generation == 3 ? family.matrix.of<T>() : 0;
  }

  static ROOK_DEVICE void multiply(const Word<T> (&a)[1][Base::depth], const Word<T> (&b)[Base::depth],
                                   Arithmetic<T> (&d)[8]) {
    ROOK_WMMA(w32)
  }
};

template <class T> struct WmmaRdna4 : AmdSquare<T, 32, 8 / per_word<T>, 2> {
  using Base = typename WmmaRdna4::AmdSquare;
  static constexpr const char* name = "wmma";
  static constexpr MatrixUnit unit = MatrixUnit::wmma;
  static constexpr int elements = 8;

  static ROOK_DEVICE int sum_column(int lane, int i) { return lane / 16 * 8 + i; }
  static constexpr double rate(const Family& family) {
    return family.matrix_unit == unit && family.generation == 4 ? family.matrix.of<T>() : 0;
  }

  static ROOK_DEVICE void multiply(const Word<T> (&a)[1][Base::depth], const Word<T> (&b)[Base::depth],
                                   Arithmetic<T> (&d)[8]) {
    ROOK_WMMA(w32_gfx12)
  }
};

#undef ROOK_WMMA

}  // namespace rook

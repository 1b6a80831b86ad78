// CDNA's MFMA. A lane gives 16 bytes of a narrow type at once, and each generation uses its deepest instruction on
// them, so one kernel serves all four.
#pragma once

#include "arch/amd/matrix.hpp"

namespace rook {

template <class T> struct Mfma : AmdSquare<T, 64, sizeof(T) < 4 ? 4 : 1, 4> {
  using Input = Word<T>;
  using Sum = Arithmetic<T>;
  using Sums = Registers<Sum, 4>;
  static constexpr const char* name = "mfma";
  static constexpr MatrixUnit unit = MatrixUnit::mfma;
  static constexpr int depth = sizeof(T) < 4 ? 4 : 1;

  static ROOK_DEVICE constexpr int sum_column(int lane, int i) {
    return sizeof(T) == 8 ? lane / 16 + 4 * i : lane / 16 * 4 + i;
  }

  static constexpr double rate(const Family& family) { return family.matrix_unit == unit ? family.matrix.of<T>() : 0; }

  static ROOK_DEVICE void multiply(const Input (&a)[1][depth], const Input (&b)[depth], Sum (&d)[4]) {
    if constexpr (sizeof(T) == 2) {
      if (target_family().generation == 2) return multiply_without_flushing(a[0], b, d);
    }
    issue(a[0], b, d);
  }

#define ROOK_MFMA(NAME, ...)                \
  return Mfma::template apply<__VA_ARGS__>( \
      a, b, d, [](auto x, auto y, auto sums) { return __builtin_amdgcn_mfma_##NAME(x, y, sums, 0, 0, 0); })

  // d + a b^T, for fragments of any length that the instruction divides. On CDNA2 it flushes 16-bit subnormals.
  // The family is a constant on a GPU, so the compiler never meets an instruction that its target lacks.
  template <class Fragment> static ROOK_DEVICE Sums add(const Fragment& a, const Fragment& b, Sums d) {
#if defined(ROOK_HOST) || defined(__gfx950__)  // older compilers do not know these
    if constexpr (sizeof(Fragment) == 16) {
      if (target_family().generation == 4) {
        if constexpr (std::is_same_v<T, Half>) ROOK_MFMA(f32_16x16x32_f16, Registers<NativeHalf, 8>);
        if constexpr (std::is_same_v<T, Bfloat16>) ROOK_MFMA(f32_16x16x32_bf16, Registers<NativeBfloat16, 8>);
        if constexpr (sizeof(T) == 1) ROOK_MFMA(i32_16x16x64_i8, Registers<int, 4>);
      }
    }
#endif
    if constexpr (std::is_same_v<T, double>) {
      ROOK_MFMA(f64_16x16x4f64, double);
    } else if constexpr (std::is_same_v<T, float>) {
      ROOK_MFMA(f32_16x16x4f32, float);
    } else if constexpr (std::is_same_v<T, Half>) {
      ROOK_MFMA(f32_16x16x16f16, Registers<NativeHalf, 4>);
    } else if constexpr (std::is_same_v<T, Bfloat16>) {
      if (target_family().generation == 1)
        ROOK_MFMA(f32_16x16x8bf16, Registers<short, 2>);
      else
        ROOK_MFMA(f32_16x16x16bf16_1k, Registers<short, 4>);
    } else if (target_family().generation <= 2) {
      ROOK_MFMA(i32_16x16x16i8, int);
    } else {
      ROOK_MFMA(i32_16x16x32_i8, long);
    }
  }

#undef ROOK_MFMA

 private:
  static ROOK_DEVICE void issue(const Input (&a)[depth], const Input (&b)[depth], Sum (&d)[4]) {
    Mfma::assign(d, add(a, b, bits_as<Sums>(d)));
  }

  // Whether any of the lane's elements is too small for CDNA2: a subnormal half, or a bfloat16 below 2^-56. Products of
  // larger ones, and their sums, are multiples of the least normal float.
  static ROOK_DEVICE bool has_tiny(const Input (&words)[depth]) {
    using Pair = std::uint16_t __attribute__((vector_size(4)));
    constexpr int least_safe = std::is_same_v<T, Half> ? 1 << 10 : (127 - 56) << 7;
    Pair least = {0xffff, 0xffff};
    repeat<depth>([&](int i) {
      const Pair key = bits_as<Pair>(words[i]) * 2 - 1;  // without the sign, and with zero as the largest
      least = key < least ? key : least;
    });
    return lesser<int>(least[0], least[1]) < 2 * least_safe - 1;
  }

  // CDNA2's 16-bit instructions flush subnormal inputs and results to zero. Its float one does not, at a quarter of the
  // rate, and takes those 16 x 16 x 32 blocks in which that would matter.
  static ROOK_DEVICE void multiply_without_flushing(const Input (&a)[depth], const Input (&b)[depth], Sum (&d)[4]) {
    if (__builtin_amdgcn_ballot_w64(has_tiny(a) || has_tiny(b)) != 0) {
      const auto x = bits_as<Vec<T, 8>>(a), y = bits_as<Vec<T, 8>>(b);
      repeat<8>([&](int k) { Mfma<float>::multiply({{convert<float>(x[k])}}, {convert<float>(y[k])}, d); });
    } else if constexpr (std::is_same_v<T, Half>) {
      issue(a, b, d);
    } else {
      float products[4] = {};  // apart from d, which may be subnormal from an earlier block
      issue(a, b, products);
      repeat<4>([&](int i) { d[i] += products[i]; });
    }
  }
};

template <class T> using MfmaFor = std::conditional_t<is_complex<T>, OnComplex<Mfma<Real<T>>>, Mfma<T>>;

}  // namespace rook

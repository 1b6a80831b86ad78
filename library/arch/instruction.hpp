// Matrix instructions, as the GEMM mainloops see them. A wave computes sums += a b^T, where a has `rows` rows and b has
// `columns` rows, both along k.
//
// An instruction is a struct with
//   name, unit
//   Input, Sum              a lane's operand word and accumulator
//   lanes, rows, columns    the wave width and the shape
//   a_rows, depth           a lane gives `depth` words of consecutive k for each of `a_rows` rows of a, and one of b
//   k_lanes                 how many lanes give different k for one row
//   sums                    results in a lane
//   a_row, b_row, k_lane, sum_row, sum_column    the layout; each is a part for the lane plus one for the index
//   rate(family)            multiply-adds a clock on one multiprocessor; 0 where the instruction is missing
//   multiply(a, b, sums)
// Which k a word holds is free as long as a and b agree, since that only reorders the sum.
#pragma once

#include "arch/family.hpp"
#include "arch/numbers.hpp"
#include "arch/wave.hpp"

namespace rook {

// Elements narrower than a register travel packed.
template <class T> using Word = std::conditional_t<(sizeof(T) < 4), std::uint32_t, T>;
template <class T> inline constexpr int per_word = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

template <class Instruction> constexpr bool has_instruction(const Family& family) {
  return Instruction::rate(family) > 0;
}

// A lane on its own: the instruction of chips that have no other. The lanes go down columns of 8.
template <class T, int Lanes = 32> struct Fma {
  using Input = Word<T>;
  using Sum = Arithmetic<T>;
  static constexpr const char* name = "fma";
  static constexpr MatrixUnit unit = MatrixUnit::none;
  static constexpr int lanes = Lanes, rows = 8, columns = Lanes / 8, a_rows = 1, depth = 1, k_lanes = 1, sums = 1;

  static ROOK_DEVICE int a_row(int lane, int) { return lane % rows; }
  static ROOK_DEVICE int b_row(int lane) { return lane / rows; }
  static ROOK_DEVICE int k_lane(int) { return 0; }
  static ROOK_DEVICE int sum_row(int lane, int) { return a_row(lane, 0); }
  static ROOK_DEVICE int sum_column(int lane, int) { return b_row(lane); }

  // Also 0 where a matrix instruction always serves, except in single precision, which users can keep off them.
  static constexpr double rate(const Family& family) {
    const bool is_needed = std::is_same_v<Real<T>, float> || family.matrix.of<T>() == 0;
    return family.lanes == Lanes && is_needed ? family.fma.of<T>() : 0;
  }

  static ROOK_DEVICE void multiply(const Input (&a)[1][1], const Input (&b)[1], Sum (&sum)[1]) {
#if defined(__AMDGCN__) && __has_builtin(__builtin_amdgcn_sdot4)
    if constexpr (sizeof(T) == 1) {
      sum[0] = __builtin_amdgcn_sdot4(static_cast<int>(a[0][0]), static_cast<int>(b[0]), sum[0], /*clamp*/ false);
      return;
    }
#endif
    const auto x = bits_as<Vec<T, per_word<T>>>(a[0][0]), y = bits_as<Vec<T, per_word<T>>>(b[0]);
    repeat<per_word<T>>([&](int k) { sum[0] = multiply_add(convert<Sum>(x[k]), convert<Sum>(y[k]), sum[0]); });
  }
};

template <class T> using Fma32 = Fma<T, 32>;
template <class T> using Fma64 = Fma<T, 64>;

// FMA in which a lane has four adjacent rows, and each load gives it one k of them. Loads of four k for one row would
// put both factors of every FMA in the same register bank, which costs NVIDIA GPUs a third of their rate.
struct FmaOnQuads : Fma<float> {};

template <class I> inline constexpr int adjacent_rows = 1;
template <> inline constexpr int adjacent_rows<FmaOnQuads> = 4;

// A complex product as four real ones. Three would do, but would lose the accuracy of small parts.
template <class Base> struct OnComplex : Base {
  using Input = Complex<typename Base::Input>;
  using Sum = Complex<typename Base::Sum>;

  static constexpr double rate(const Family& family) { return Base::rate(family) / 4; }

  static ROOK_DEVICE void multiply(const Input (&a)[Base::a_rows][Base::depth], const Input (&b)[Base::depth],
                                   Sum (&sums)[Base::sums]) {
    Real<Input> a_re[Base::a_rows][Base::depth], a_im[Base::a_rows][Base::depth];
    Real<Input> b_re[Base::depth], b_im[Base::depth], minus_b_im[Base::depth];
    Real<Sum> re[Base::sums], im[Base::sums];
    repeat<Base::depth>([&](int k) {
      repeat<Base::a_rows>([&](int i) { a_re[i][k] = a[i][k].re, a_im[i][k] = a[i][k].im; });
      b_re[k] = b[k].re, b_im[k] = b[k].im, minus_b_im[k] = negated_if(true, b[k].im);
    });
    repeat<Base::sums>([&](int i) { re[i] = sums[i].re, im[i] = sums[i].im; });
    Base::multiply(a_re, b_re, re);
    Base::multiply(a_re, b_im, im);
    Base::multiply(a_im, minus_b_im, re);
    Base::multiply(a_im, b_re, im);
    repeat<Base::sums>([&](int i) { sums[i] = {re[i], im[i]}; });
  }
};

}  // namespace rook

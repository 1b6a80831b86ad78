// What AMD's two kinds of matrix instruction share.
#pragma once

#include "arch/instruction.hpp"

#ifdef ROOK_HOST
#include "arch/models/amd.hpp"
#endif

namespace rook {

// The builtins' operand types.
#ifdef ROOK_HOST
template <class T, int N> using Registers = Vec<T, N>;
using NativeHalf = Half;
using NativeBfloat16 = Bfloat16;
#else
template <class T, int N> using Registers = T __attribute__((ext_vector_type(N)));
using NativeHalf = _Float16;
using NativeBfloat16 = __bf16;
#endif

// Both halves in a word times a power of two.
ROOK_DEVICE std::uint32_t halves_times(std::uint32_t word, float factor) {
  auto pair = bits_as<Registers<NativeHalf, 2>>(word);
#ifdef ROOK_HOST
  repeat<2>([&](int i) { pair[i] = convert<Half>(convert<float>(pair[i]) * factor); });
#else
  pair *= static_cast<NativeHalf>(factor);
#endif
  return bits_as<std::uint32_t>(pair);
}

// All our AMD instructions are 16 x 16, the shape that AMD finds to draw the least power. They are given b as their A
// and a as their B. That transposes their result, so that neighbouring lanes hold neighbouring rows of d:
//   row 0    0:0  0:1  0:2  0:3  16:0  16:1 ...    as lane:index, for MFMA in 32 bits. In the other instructions only
//   row 1    1:0  1:1  1:2  1:3  17:0  17:1 ...    the order of the columns differs (sum_column).
template <class T, int Lanes, int Depth, int KLanes> struct AmdSquare {
  using Input = Word<T>;
  using Sum = Arithmetic<T>;
  static constexpr int lanes = Lanes, rows = 16, columns = 16, a_rows = 1, depth = Depth, k_lanes = KLanes;
  static constexpr int sums = rows * columns / lanes;
  using Sums = Registers<Sum, sums>;

  static ROOK_DEVICE int a_row(int lane, int) { return lane % 16; }
  static ROOK_DEVICE int b_row(int lane) { return lane % 16; }
  static ROOK_DEVICE int k_lane(int lane) { return lane / 16 % k_lanes; }
  static ROOK_DEVICE int sum_row(int lane, int) { return lane % 16; }

  // Calls `builtin(b, a, d)` as often as it takes to use up the fragments, as operands of its type.
  template <class Operand, class Fragment>
  static ROOK_DEVICE Sums apply(const Fragment& a, const Fragment& b, Sums d, auto builtin) {
    constexpr int operand_bytes = sizeof(Operand), count = sizeof(Fragment) / operand_bytes;
    struct Operands {
      Operand parts[count];
    };
    const auto x = bits_as<Operands>(a), y = bits_as<Operands>(b);
    repeat<count>([&](int i) { d = builtin(y.parts[i], x.parts[i], d); });
    return d;
  }

  static ROOK_DEVICE void assign(Sum (&d)[sums], const Sums& values) {
    repeat<sums>([&](int i) { d[i] = values[i]; });
  }
};

}  // namespace rook

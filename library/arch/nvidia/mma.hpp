// NVIDIA's mma.sync, in its m16n8 shapes.
#pragma once

#include "arch/instruction.hpp"

#ifdef ROOK_HOST
#include "arch/models/matrix.hpp"
#endif

namespace rook {

#ifdef ROOK_HOST
namespace model {

// The fragments of the PTX manual, for `Registers` registers of B.
template <class T, int Registers> struct Mma {
  using Element = T;
  using Sum = Arithmetic<T>;
  static constexpr int packed = per_word<T>;
  static constexpr int lanes = 32, m = 16, n = 8, k = 4 * packed * Registers;
  static constexpr int a_count = m * k / lanes, b_count = n * k / lanes, d_count = 4;

  static constexpr auto k_at = [](int lane, int quad, int i) { return (4 * quad + lane % 4) * packed + i % packed; };
  static constexpr auto a_at = [](int lane, int i) {
    return Place{lane / 4 + i / packed % 2 * 8, k_at(lane, i / packed / 2, i)};
  };
  static constexpr auto b_at = [](int lane, int i) { return Place{lane / 4, k_at(lane, i / packed, i)}; };
  static constexpr auto d_at = [](int lane, int i) { return Place{lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2}; };
};

}  // namespace model
#endif

// The accumulators, as lane:index.    row 0    0:0  0:1  1:0  1:1  2:0  2:1  3:0  3:1
//                                     row 1    4:0  4:1  5:0  5:1  ...
//                                     row 8    0:2  0:3  1:2  1:3  ...
template <class T, int Depth = sizeof(T) == 8 ? 1 : 2> struct Mma {
  using Input = Word<T>;
  using Sum = Arithmetic<T>;
  static constexpr const char* name = "mma";
  static constexpr MatrixUnit unit = MatrixUnit::mma;
  static constexpr int lanes = 32, rows = 16, columns = 8, a_rows = 2, depth = Depth, k_lanes = 4, sums = 4;

  static ROOK_DEVICE int a_row(int lane, int i) { return lane / 4 + 8 * i; }
  static ROOK_DEVICE int b_row(int lane) { return lane / 4; }
  static ROOK_DEVICE int k_lane(int lane) { return lane % 4; }
  static ROOK_DEVICE int sum_row(int lane, int i) { return lane / 4 + 8 * (i / 2); }
  static ROOK_DEVICE int sum_column(int lane, int i) { return 2 * (lane % 4) + i % 2; }

  static constexpr double rate(const Family& family) { return family.matrix_unit == unit ? family.matrix.of<T>() : 0; }

#define ROOK_MMA(SHAPE_AND_TYPES, SUM, INPUT)                                                      \
  asm("mma.sync.aligned." SHAPE_AND_TYPES " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : SUM(d[0]), SUM(d[1]), SUM(d[2]), SUM(d[3])                                                 \
      : INPUT(a[0][0]), INPUT(a[1][0]), INPUT(a[0][1]), INPUT(a[1][1]), INPUT(b[0]), INPUT(b[1]))

  static ROOK_DEVICE void multiply(const Input (&a)[2][depth], const Input (&b)[depth], Sum (&d)[4]) {
#ifdef ROOK_HOST
    Input registers[2 * depth];
    repeat<2 * depth>([&](int i) { registers[i] = a[i % 2][i / 2]; });
    model::execute<model::Mma<T, depth>>(registers, b, d);
#else
    if constexpr (std::is_same_v<T, Half>) {
      ROOK_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
    } else if constexpr (std::is_same_v<T, Bfloat16>) {
      ROOK_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
    } else if constexpr (std::is_same_v<T, std::int8_t>) {
      ROOK_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
#if __CUDA_ARCH__ >= 900
    } else if constexpr (depth == 2) {
      ROOK_MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
    } else {
      asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
          : "d"(a[0][0]), "d"(a[1][0]), "d"(b[0]));
#else
    } else {
      repeat<2 * depth>([&](int i) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(d[i % 2 * 2]), "+d"(d[i % 2 * 2 + 1])
            : "d"(a[i % 2][i / 2]), "d"(b[i / 2]));
      });
#endif
    }
#endif
  }

#undef ROOK_MMA
};

// The instruction for elements of type T. Single precision is widened, which makes its products exact.
template <class T>
using MmaFor =
    std::conditional_t<is_complex<T>, OnComplex<Mma<double>>, Mma<std::conditional_t<sizeof(T) == 4, double, T>>>;

}  // namespace rook

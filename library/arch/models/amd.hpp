// The AMD compiler's matrix builtins, for `host`. Each is an object whose type is its model (model.hpp).
//
// The layouts are tested against AMD's tables. Those do not say how sums are rounded: single and double precision are
// taken to be a chain of FMAs, and 16-bit products get the harsher rule of NVIDIA's.
#pragma once

#include "arch/instruction.hpp"
#include "arch/models/matrix.hpp"

namespace rook::model {

// A 16 x 16 x K instruction that `Count` elements of A, and as many of B, enter in each lane.
template <class T, int Lanes, int K, int Count = 16 * K / Lanes> struct Square {
  using Element = T;
  using Sum = Arithmetic<T>;
  using Sums = Vec<Sum, 256 / Lanes>;
  static constexpr int lanes = Lanes, m = 16, n = 16, k = K, a_count = Count, b_count = Count, d_count = 256 / Lanes;
  static constexpr bool is_fma_chain = sizeof(T) >= 4;
};

// Makes every subnormal a zero.
template <class T, int N> Vec<T, N> flushed(Vec<T, N> values) {
  constexpr float least_normal = std::is_same_v<T, Half> ? 0x1p-14F : 0x1p-126F;
  for (T& value : values.values) {
    if (std::abs(convert<float>(value)) < least_normal) value = {};
  }
  return values;
}

template <class T, int K> struct Mfma : Square<T, 64, K> {
  using Operand = Vec<T, K / 4>;
  using Sums = Vec<Arithmetic<T>, 4>;

  static constexpr auto a_at = [](int lane, int i) { return Place{lane % 16, lane / 16 * (K / 4) + i}; };
  static constexpr auto b_at = a_at;
  static constexpr auto d_at = [](int lane, int i) {
    return Place{sizeof(T) == 8 ? 4 * i + lane / 16 : lane / 16 * 4 + i, lane % 16};
  };

  template <class Registers> [[gnu::noinline]] Sums operator()(Registers a, Registers b, Sums d, int, int, int) const {
    const auto run = [](Operand x, Operand y, Sums sums) {
      execute<Mfma>(&x, &y, sums.values);
      return sums;
    };
    const auto x = bits_as<Operand>(a), y = bits_as<Operand>(b);
    if constexpr (sizeof(T) == 2) {
      if (target_family().generation == 2) return flushed(run(flushed(x), flushed(y), flushed(d)));
    }
    return run(x, y, d);
  }
};

template <class T, int Generation> struct Wmma : Square<T, 32, 16, Generation == 3 ? 16 : 8> {
  static constexpr bool is_rdna3 = Generation == 3;
  using Sums = Vec<Arithmetic<T>, 8>;

  static constexpr auto a_at = [](int lane, int i) {
    return Place{lane % 16, is_rdna3 ? i : sizeof(T) == 1 ? lane / 16 * 8 + i : i / 4 * 8 + lane / 16 * 4 + i % 4};
  };
  static constexpr auto b_at = a_at;
  static constexpr auto d_at = [](int lane, int i) {
    return Place{is_rdna3 ? 2 * i + lane / 16 : lane / 16 * 8 + i, lane % 16};
  };

  template <class Registers> [[gnu::noinline]] Sums operator()(Registers a, Registers b, Sums d) const {
    static_assert(sizeof a == Wmma::a_count * sizeof(T));
    execute<Wmma>(&a, &b, d.values);
    return d;
  }

  // Only signed bytes and sums that wrap are modelled.
  template <class Registers>
  Sums operator()(bool a_signed, Registers a, bool b_signed, Registers b, Sums d, bool clamp) const {
    return a_signed && b_signed && !clamp ? (*this)(a, b, d) : Sums{};
  }
};

}  // namespace rook::model

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): clang chose these names.
namespace rook {

inline constexpr model::Mfma<double, 4> __builtin_amdgcn_mfma_f64_16x16x4f64;
inline constexpr model::Mfma<float, 4> __builtin_amdgcn_mfma_f32_16x16x4f32;
inline constexpr model::Mfma<Half, 16> __builtin_amdgcn_mfma_f32_16x16x16f16;
inline constexpr model::Mfma<Half, 32> __builtin_amdgcn_mfma_f32_16x16x32_f16;
inline constexpr model::Mfma<Bfloat16, 8> __builtin_amdgcn_mfma_f32_16x16x8bf16;
inline constexpr model::Mfma<Bfloat16, 16> __builtin_amdgcn_mfma_f32_16x16x16bf16_1k;
inline constexpr model::Mfma<Bfloat16, 32> __builtin_amdgcn_mfma_f32_16x16x32_bf16;
inline constexpr model::Mfma<std::int8_t, 16> __builtin_amdgcn_mfma_i32_16x16x16i8;
inline constexpr model::Mfma<std::int8_t, 32> __builtin_amdgcn_mfma_i32_16x16x32_i8;
inline constexpr model::Mfma<std::int8_t, 64> __builtin_amdgcn_mfma_i32_16x16x64_i8;

inline constexpr model::Wmma<Half, 3> __builtin_amdgcn_wmma_f32_16x16x16_f16_w32;
inline constexpr model::Wmma<Bfloat16, 3> __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32;
inline constexpr model::Wmma<std::int8_t, 3> __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32;
inline constexpr model::Wmma<Half, 4> __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12;
inline constexpr model::Wmma<Bfloat16, 4> __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12;
inline constexpr model::Wmma<std::int8_t, 4> __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12;

inline std::uint64_t __builtin_amdgcn_ballot_w64(bool vote) {
  std::uint64_t mine = vote ? 1 : 0;
  minihip::collective(64, &mine, [](void* const* lanes) {
    std::uint64_t all = 0;
    for (int lane = 0; lane < 64; ++lane) all |= *static_cast<std::uint64_t*>(lanes[lane]) << lane;
    for (int lane = 0; lane < 64; ++lane) *static_cast<std::uint64_t*>(lanes[lane]) = all;
  });
  return mine;
}

}  // namespace rook
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

// Single elements of a factor, whatever its structure.
#pragma once

#include "kernels/gemm/gemm.hpp"
#include "kernels/launch.hpp"

namespace rook {

// `first` is the member's first element. Nothing outside the stored triangle is read, nor a unit diagonal.
template <class T> ROOK_DEVICE T element_of(const Factor& factor, const T* first, Size row, Size k) {
  const Size depth = factor.stored.is_full() ? 1 : factor.stored.depth_of(row, k);
  const bool is_hermitian = factor.structure == Structure::hermitian;
  if (depth < 0) {
    if (factor.is_triangular()) return T{};
    const Size offset = factor.stored.offset;
    return conjugate_if(factor.conjugate != is_hermitian,
                        first[(k + offset) * factor.row_step() + (row - offset) * factor.k_step()]);
  }
  if (depth == 0 && factor.structure == Structure::unit_triangular) return convert<T>(1.0F);
  const T element = first[row * factor.row_step() + k * factor.k_step()];
  return depth == 0 && is_hermitian ? convert<T>(real_part(element)) : conjugate_if(factor.conjugate, element);
}

// The plain factor that equals a symmetric or Hermitian one outside its stored triangle.
ROOK_DEVICE Factor mirror_of(Factor factor) {
  factor.matrix.offset += factor.stored.offset * (factor.row_step() - factor.k_step());
  factor.k_major = !factor.k_major;
  factor.conjugate = factor.conjugate != (factor.structure == Structure::hermitian);
  return factor;
}

}  // namespace rook

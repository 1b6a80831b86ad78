// Single elements of a factor, whatever its structure.
#pragma once

#include "kernels/common/launch.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

// Loading is apart from interpreting, and has no branch, so that many loads can be in flight together.
class Element {
 public:
  // One that does not exist is zero.
  ROOK_DEVICE Element(const Factor& factor, Size row, Size k, bool exists = true) {
    const Size depth = factor.stored.is_full() ? 1 : factor.stored.depth_of(row, k), offset = factor.stored.offset;
    const bool is_hermitian = factor.structure == Structure::hermitian;
    is_one_ = exists && depth == 0 && factor.structure == Structure::unit_triangular;
    is_read_ = exists && !is_one_ && !(depth < 0 && factor.is_triangular());
    is_real_ = depth == 0 && is_hermitian;
    conjugate_ = factor.conjugate != (depth < 0 && is_hermitian);
    const bool is_across = factor.k_major == (depth < 0);
    const Size i = depth < 0 ? row - offset : row, j = depth < 0 ? k + offset : k;
    index_ = (is_across ? i : j) + (is_across ? j : i) * factor.matrix.step;
  }

  // `first` is the member's first element. Nothing outside the stored triangle is read, nor a unit diagonal.
  template <class T> ROOK_DEVICE T load(const T* first) const {
    const T* address = opaque(first + index_);
    return is_read_ ? *address : T{};
  }

  template <class T> ROOK_DEVICE T value(T loaded) const {
    return is_one_ ? convert<T>(1.0F) : is_real_ ? convert<T>(real_part(loaded)) : conjugate_if(conjugate_, loaded);
  }

 private:
  Size index_;
  bool is_one_, is_read_, is_real_, conjugate_;
};

template <class T> ROOK_DEVICE T element_of(const Factor& factor, const T* first, Size row, Size k) {
  const Element element(factor, row, k);
  return element.value(element.load(first));
}

// A bit for each.
template <class T, int Count> ROOK_DEVICE unsigned nans_in(const T (&values)[Count]) {
  static_assert(Count <= 32);
  unsigned nans = 0;
  repeat<Count>([&](int i) { nans |= values[i] == values[i] ? 0 : 1U << i; });  // NOLINT(misc-redundant-expression)
  return nans;
}

// One element of a b^T, over a range of k. A triangular factor's zeros are left out: they would turn an infinity in
// the other into NaN.
template <class Stored, class Sum>
ROOK_DEVICE Sum sum_without_zeros(const Product& product, Size index, Size row, Size column, Size first, Size end) {
  const auto* a = member<const Stored>(product.a.matrix, index);
  const auto* b = member<const Stored>(product.b.matrix, index);
  const auto restrict_to = [&](const Factor& factor, Size its_row) {
    if (!factor.is_triangular()) return;
    const Size diagonal = its_row - factor.stored.offset;
    if (factor.stored.fill == rocblas_fill_upper) {
      first = greater(first, diagonal);
    } else {
      end = lesser(end, diagonal + 1);
    }
  };
  restrict_to(product.a, row);
  restrict_to(product.b, column);
  Sum sum{};
  for (Size k = first; k < end; ++k) {
    sum = multiply_add(convert<Sum>(element_of(product.a, a, row, k)),
                       convert<Sum>(element_of(product.b, b, column, k)), sum);
  }
  return sum;
}

// The plain factor that equals a symmetric or Hermitian one outside its stored triangle.
ROOK_DEVICE Factor mirror_of(Factor factor) {
  factor.matrix.offset += factor.stored.offset * (factor.row_step() - factor.k_step());
  factor.k_major = !factor.k_major;
  factor.conjugate = factor.conjugate != (factor.structure == Structure::hermitian);
  return factor;
}

}  // namespace rook

// Division by a diagonal element, prepared before a substitution comes to depend on it.
#pragma once

#include <limits>

#include "arch/numbers.hpp"

namespace rook {

template <class T> class Pivot {
 public:
  using R = Real<T>;

  // A power of two by which the dividend must be multiplied. It is 1 unless the reciprocal would leave the range.
  R scale;

  ROOK_ANYWHERE static Pivot of(T element) {
    constexpr R least = std::numeric_limits<R>::min(), epsilon = std::numeric_limits<R>::epsilon();
    const R size = greater(std::abs(real_part(element)), std::abs(imaginary_part(element)));
    Pivot pivot;
    pivot.scale = size < least ? 2 / epsilon : size > 1 / (4 * least) ? R{0.0625} : 1;
    pivot.high_ = pivot.low_ = reciprocal(pivot.scale * element);
    if constexpr (!is_complex<T>) {
      // Both parts get the reciprocal's sign, so that an infinite dividend gives no NaN.
      if (size != 0 && size <= std::numeric_limits<R>::max()) {
        pivot.high_ *= 1 - epsilon;
        pivot.low_ *= multiply_add(-pivot.scale * element, pivot.high_, R{1});
      }
    }
    return pivot;
  }

  // A real reciprocal is held to twice the precision, so that a quotient that has an exact value gets it.
  ROOK_ANYWHERE T divide(T scaled) const {
    return is_complex<T> ? times(high_, scaled) : multiply_add(high_, scaled, low_ * scaled);
  }

 private:
  // Smith's method, which squares nothing.
  ROOK_ANYWHERE static T reciprocal(T value) {
    if constexpr (is_complex<T>) {
      const bool flat = std::abs(value.re) >= std::abs(value.im);
      const R large = flat ? value.re : value.im, small = flat ? value.im : value.re;
      const R ratio = small == 0 ? 0 : small / large, part = 1 / multiply_add(small, ratio, large);
      const R other = small == 0 ? 0 : ratio * part;
      return flat ? T{part, -other} : T{other, -part};
    } else {
      return 1 / value;
    }
  }

  T high_, low_;
};

}  // namespace rook

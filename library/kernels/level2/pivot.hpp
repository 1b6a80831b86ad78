// Division by a diagonal element, prepared before a substitution comes to depend on it.
#pragma once

#include <limits>

#include "arch/numbers.hpp"

namespace rook {

template <class T> class Pivot {
 public:
  using R = Real<T>;

  // A power of two by which the whole row must be multiplied. It is 1 unless the reciprocal would leave the range.
  R scale;

  ROOK_ANYWHERE static Pivot of(T element) {
    constexpr R least = std::numeric_limits<R>::min();
    const R size = greater(std::abs(real_part(element)), std::abs(imaginary_part(element)));
    Pivot pivot;
    pivot.scale = size < least ? 2 / std::numeric_limits<R>::epsilon() : size > 1 / (4 * least) ? R{0.0625} : 1;
    pivot.reciprocal_ = reciprocal(pivot.scale * element);
    pivot.divisor_ = pivot.reciprocal_ == T{} ? T{} : pivot.scale * element;  // an infinite one needs no correction
    return pivot;
  }

  // For a real type the remainder corrects the product, so that a quotient that has an exact value gets it.
  ROOK_ANYWHERE T divide(T scaled) const {
    const T quotient = times(reciprocal_, scaled);
    if constexpr (is_complex<T>) {
      return quotient;
    } else {
      const T corrected = multiply_add(multiply_add(-divisor_, quotient, scaled), reciprocal_, quotient);
      return std::abs(quotient) <= std::numeric_limits<R>::max() ? corrected : quotient;
    }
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

  T reciprocal_, divisor_;
};

}  // namespace rook

// Division by a diagonal element, prepared before a substitution comes to depend on it.
#pragma once

#include <limits>

#include "arch/numbers.hpp"

namespace rook {

template <class R> class Pivot {
 public:
  // A power of two by which the dividend must be multiplied. It is 1 unless the reciprocal would leave the range.
  R scale;

  ROOK_ANYWHERE static R scale_for(R size) {
    return size < least ? 2 / epsilon : size > 1 / (32 * least) ? R{0x1p-7} : 1;
  }

  ROOK_ANYWHERE static Pivot of(R element) {
    const R size = std::abs(element);
    Pivot pivot;
    pivot.scale = scale_for(size);
    pivot.high_ = pivot.low_ = 1 / (pivot.scale * element);
    // Both parts get the reciprocal's sign, so that an infinite dividend gives no NaN.
    if (size != 0 && size <= std::numeric_limits<R>::max()) {
      pivot.high_ *= 1 - epsilon;
      pivot.low_ *= multiply_add(-pivot.scale * element, pivot.high_, R{1});
    }
    return pivot;
  }

  // The reciprocal is held to twice the precision, so that a quotient that has an exact value gets it.
  ROOK_ANYWHERE R divide(R scaled) const { return multiply_add(high_, scaled, low_ * scaled); }

 private:
  template <class> friend class Pivot;
  static constexpr R least = std::numeric_limits<R>::min(), epsilon = std::numeric_limits<R>::epsilon();

  R high_, low_;
};

// Dividend and element are both multiplied by a `turn` that makes the element real. The quotient is exact wherever
// those products are, as they are for a real or imaginary element, and for small whole numbers.
template <class R> class Pivot<Complex<R>> {
 public:
  R scale;

  ROOK_ANYWHERE static Pivot of(Complex<R> element) {
    Pivot pivot;
    const R size = greater(std::abs(element.re), std::abs(element.im));
    const bool is_on_axis = element.re == 0 || element.im == 0 || !std::isfinite(size);
    pivot.scale = Pivot<R>::scale_for(size);
    element = pivot.scale * element;
    R divisor = element.re + element.im;
    pivot.turn_ = element.re == 0 && element.im != 0 ? Complex<R>{0, -1} : Complex<R>{1, 0};
    if (!is_on_axis) {
      // The turn is about as large as the reciprocal, so its product overflows only if the quotient does.
      const R shrink = power_reciprocal(pivot.scale * size);
      const Complex<R> near_one = shrink * element;
      const R square = multiply_add(near_one.im, near_one.im, near_one.re * near_one.re);
      const R to_half = power_reciprocal(2 * square);
      divisor = to_half * square;
      pivot.turn_ = (shrink * to_half) * conjugate_if(true, near_one);
    }
    const auto real = Pivot<R>::of(divisor);
    pivot.high_ = real.high_;
    pivot.low_ = real.low_;
    return pivot;
  }

  ROOK_ANYWHERE Complex<R> divide(Complex<R> scaled) const {
    const Complex<R> turned = times(turn_, scaled);
    return {multiply_add(high_, turned.re, low_ * turned.re), multiply_add(high_, turned.im, low_ * turned.im)};
  }

 private:
  // One over the largest power of two that is not above a normal number, from the bits of its exponent.
  ROOK_ANYWHERE static R power_reciprocal(R positive) {
    using Bits = std::conditional_t<sizeof(R) == 8, std::uint64_t, std::uint32_t>;
    const Bits exponent = bits_as<Bits>(positive) & bits_as<Bits>(std::numeric_limits<R>::infinity());
    return bits_as<R>(2 * bits_as<Bits>(R{1}) - exponent);
  }

  Complex<R> turn_;
  R high_, low_;
};

}  // namespace rook

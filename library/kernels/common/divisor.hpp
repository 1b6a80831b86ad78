#pragma once

#include "arch/portability.hpp"

namespace rook {

// Division by a number that is fixed before the launch: a multiplication for dividends below 2^31.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Size divisor) : value(divisor) {
    if (divisor >> 31 != 0) return;
    while (Size{1} << shift_ < divisor) ++shift_;
    multiplier_ = static_cast<unsigned>((((Size{1} << shift_) - divisor) << 32) / divisor + 1);
  }

  struct Result {
    Size quotient, remainder;
  };

  // A 32-bit `Index` promises that both numbers are below 2^31.
  template <class Index = Size> ROOK_ANYWHERE Result divide(Size dividend) const {
    if (sizeof(Index) > 4 && (dividend | value) >> 31 != 0) return {dividend / value, dividend % value};
    const auto narrow = static_cast<unsigned>(dividend);
    const unsigned quotient = (static_cast<unsigned>(std::uint64_t{narrow} * multiplier_ >> 32) + narrow) >> shift_;
    return {quotient, narrow - quotient * static_cast<unsigned>(value)};
  }

  Size value = 1;

 private:
  unsigned multiplier_ = 1, shift_ = 0;
};

}  // namespace rook

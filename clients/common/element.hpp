// Element types as run-time values. On the host every number is a complex double, which holds them all exactly.
#pragma once

#include <rocblas/rocblas.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rook::client {

using Value = std::complex<double>;

struct Element {
  rocblas_datatype datatype;
  std::string_view name;
  char letter;   // h b s d c z; i, I and L are the integers of 8, 32 and 64 bits
  int64_t size;  // in bytes
  bool complex;
  double roundoff;  // the largest relative error of one rounding; 0 for integers
  double smallest;  // the smallest positive number; 0 for integers
  uint64_t poison;  // one component of a signalling NaN, so that even arithmetic on it changes its bits

  [[nodiscard]] bool integer() const { return roundoff == 0; }
  [[nodiscard]] const Element& real() const;
  [[nodiscard]] Value load(const std::byte* from) const;
  void store(std::byte* to, Value value) const;
  [[nodiscard]] Value rounded(Value value) const;
};

// These throw for a type that no routine takes.
const Element& element(char letter);
const Element& element(rocblas_datatype datatype);
const Element* find_element(std::string_view name_or_letter);

}  // namespace rook::client

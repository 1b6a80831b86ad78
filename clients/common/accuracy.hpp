// Measures single-precision gemm against the yardstick of its accuracy: a sequential sum with f32 FMAs.
#pragma once

#include <array>
#include <vector>

#include "common/device.hpp"
#include "common/problem.hpp"

namespace rook::client {

enum class Data : uint8_t { normal, positive, cancelling, scaled };
inline constexpr std::array<Data, 4> all_data{Data::normal, Data::positive, Data::cancelling, Data::scaled};
std::string_view name(Data data);

// Errors are the largest |error| / (|A||B|) over all entries, and over both parts of complex ones.
class Accuracy {
 public:
  struct Size {
    int64_t order, k;  // the result is square
  };
  static std::vector<Size> sizes();  // those that the back end can afford

  Accuracy(char letter, Data data, Size size);

  [[nodiscard]] const Call& call() const { return call_; }  // of gemm_ex, with scalars on the host
  [[nodiscard]] double fma_error() const { return error_of(fma_); }
  [[nodiscard]] double take_error() const;  // of the last call, whose result it spoils

 private:
  void sum_column(int64_t j, const std::vector<float>& a, const std::vector<float>& b);
  [[nodiscard]] double error_of(const std::vector<float>& result) const;

  int64_t parts_;   // of a number: 1 or 2
  int64_t height_;  // floats in a column of A, of B transposed, and of the result
  std::vector<float> fma_;
  std::vector<double> exact_, magnitudes_;
  DeviceMemory a_, b_, c_;
  Call call_;
};

}  // namespace rook::client

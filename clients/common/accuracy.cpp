#include "common/accuracy.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <thread>

#include "common/random.hpp"

namespace rook::client {
namespace {

// Drawing from a pool is many times faster than making each number.
std::vector<float> operand(Data data, size_t count, bool is_b) {
  Random random(is_b ? 2 : 1);
  std::vector<float> pool(std::min<size_t>(count, 1 << 17));
  for (float& value : pool) {
    const int exponent = data == Data::scaled ? static_cast<int>(random.between(-30, 30)) : 0;
    value = static_cast<float>(data == Data::positive ? random.uniform() : std::ldexp(random.normal(), exponent));
  }
  std::vector<float> values(count);
  for (float& value : values) value = pool[((random.bits() >> 32) * pool.size()) >> 32];
  // The second half of the sum takes back all but a thousandth of the first.
  for (size_t at = count / 2; data == Data::cancelling && at < count; ++at) {
    const float earlier = values[at - (count / 2)];
    values[at] = is_b ? (values[at] * 0x1p-10F) - earlier : earlier;
  }
  return values;
}

}  // namespace

std::string_view name(Data data) {
  static constexpr std::array<std::string_view, 4> names{"normal", "positive", "cancelling", "widely scaled"};
  return names.at(static_cast<size_t>(data));
}

std::vector<Accuracy::Size> Accuracy::sizes() {
  if (on_gpu()) return {{512, 32}, {1280, 256}, {1024, 1024}, {256, 8192}, {24, 1000000}};
  return {{128, 32}, {96, 256}, {48, 1024}};
}

Accuracy::Accuracy(char letter, Data data, Size size)
    : parts_(element(letter).complex ? 2 : 1),
      height_(parts_ * size.order),
      fma_(height_ * size.order),
      exact_(fma_.size()),
      magnitudes_(fma_.size()) {
  auto making_a = std::async(std::launch::async, operand, data, height_ * size.k, false);
  const std::vector<float> b = operand(data, height_ * size.k, true);
  const std::vector<float> a = making_a.get();
  const int64_t threads = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(threads);
  for (int64_t first = 0; first < threads; ++first) {
    workers[first] = std::async(std::launch::async, [&, first] {
      for (int64_t j = first; j < size.order; j += threads) sum_column(j, a, b);
    });
  }
  a_ = upload(a.data(), a.size() * sizeof(float));
  b_ = upload(b.data(), b.size() * sizeof(float));
  c_ = allocate(fma_.size() * sizeof(float));
  workers.clear();

  Problem gemm = problem("gemm_ex", {&letter, 1});
  gemm.m = gemm.n = size.order;
  gemm.k = size.k;
  gemm.trans_b = rocblas_operation_transpose;
  gemm.fit();
  static std::complex<float> one = 1;
  static std::complex<float> zero = 0;
  call_ = bind(gemm, {.a = a_.get(), .b = b_.get(), .c = c_.get(), .d = c_.get(), .alpha = &one, .beta = &zero});
}

// The product of two floats is exact in double precision, so rounding the double sum stands for an FMA.
void Accuracy::sum_column(int64_t j, const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> fma(height_);
  std::vector<double> exact(height_);
  std::vector<double> magnitudes(height_);
  const auto add = [&](int64_t i, double left, double right) {
    const double term = left * right;
    fma[i] = static_cast<float>(fma[i] + term);
    exact[i] += term;
    magnitudes[i] += std::abs(term);
  };
  for (size_t at = 0; at < a.size(); at += height_) {
    const float* column = &a[at];
    const double real = b[at + (j * parts_)];
    if (parts_ == 1) {
      for (int64_t i = 0; i < height_; ++i) add(i, column[i], real);
      continue;
    }
    const double imaginary = b[at + (2 * j) + 1];
    for (int64_t i = 0; i < height_; i += 2) {
      add(i, column[i], real);
      add(i + 1, column[i], imaginary);
      add(i, -column[i + 1], imaginary);
      add(i + 1, column[i + 1], real);
    }
  }
  std::ranges::copy(fma, &fma_[j * height_]);
  std::ranges::copy(exact, &exact_[j * height_]);
  std::ranges::copy(magnitudes, &magnitudes_[j * height_]);
}

double Accuracy::error_of(const std::vector<float>& result) const {
  double largest = 0;
  for (size_t at = 0; at < result.size(); ++at) {
    if (std::isnan(result[at])) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, std::abs(result[at] - exact_[at]) / magnitudes_[at]);
  }
  return largest;
}

double Accuracy::take_error() const {
  std::vector<float> result(fma_.size());
  check(hipDeviceSynchronize(), "The device");
  copy_bytes(result.data(), c_.get(), result.size() * sizeof(float));
  check(hipMemset(c_.get(), 0xff, result.size() * sizeof(float)));
  return error_of(result);
}

}  // namespace rook::client

// Computes C = alpha * A * B + beta * C on the device. Matrices are stored by columns.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <vector>

namespace {

[[noreturn]] void fail(const char* reason) {
  std::fprintf(stderr, "sgemm: %s\n", reason);
  std::exit(EXIT_FAILURE);
}

void check(hipError_t error) {
  if (error != hipSuccess) fail(hipGetErrorString(error));
}

void check(rocblas_status status) {
  if (status != rocblas_status_success) fail(rocblas_status_to_string(status));
}

// Sums of small integers are exact in any order, so the result can be compared exactly.
std::vector<float> small_integers(int count, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(std::uniform_int_distribution(-4, 4)(random));
  return values;
}

auto to_device(const std::vector<float>& values) {
  float* copy = nullptr;
  check(hipMalloc(&copy, values.size() * sizeof(float)));
  check(hipMemcpy(copy, values.data(), values.size() * sizeof(float), hipMemcpyHostToDevice));
  return std::unique_ptr<float, hipError_t (*)(void*)>(copy, hipFree);
}

}  // namespace

int main() {
  constexpr int m = 300, n = 200, k = 100;
  const float alpha = 2, beta = -1;
  std::mt19937 random;
  const auto a = small_integers(m * k, random), b = small_integers(k * n, random), c = small_integers(m * n, random);
  const auto device_a = to_device(a), device_b = to_device(b), device_c = to_device(c);

  rocblas_handle handle = nullptr;
  check(rocblas_create_handle(&handle));
  check(rocblas_sgemm(handle, rocblas_operation_none, rocblas_operation_none, m, n, k, &alpha, device_a.get(), m,
                      device_b.get(), k, &beta, device_c.get(), m));
  std::vector<float> result(c.size());
  check(hipMemcpy(result.data(), device_c.get(), result.size() * sizeof(float), hipMemcpyDeviceToHost));
  check(rocblas_destroy_handle(handle));

  int wrong = 0;
  for (int column = 0; column < n; ++column)
    for (int row = 0; row < m; ++row) {
      float sum = 0;
      for (int i = 0; i < k; ++i) sum += a[row + i * m] * b[i + column * k];
      wrong += result[row + column * m] != alpha * sum + beta * c[row + column * m];
    }
  std::printf("sgemm: %d of %d elements are right\n", m * n - wrong, m * n);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

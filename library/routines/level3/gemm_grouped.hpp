#pragma once

#include "kernels/common/scalars.hpp"
#include "routines/level3/gemm_ex.hpp"

namespace rook::routines {

// A host array of sizes of either width.
class Sizes {
 public:
  Sizes() = default;
  Sizes(const rocblas_int* values) : data(values) {}                // NOLINT(google-explicit-constructor)
  Sizes(const std::int64_t* values) : data(values), wide_(true) {}  // NOLINT(google-explicit-constructor)

  Size operator[](Size i) const {
    return wide_ ? static_cast<const Size*>(data)[i] : static_cast<const rocblas_int*>(data)[i];
  }

  const void* data = nullptr;

 private:
  bool wide_ = false;
};

// Groups of batched products, each with its own sizes and scalars. No group runs unless all are valid.
struct GemmGrouped {
  const Op* transa_array;
  const Op* transb_array;
  Sizes m_array, n_array, k_array;
  Scalar alpha_array;
  const void* Aarray;
  Type a_type = alpha_array.type;
  Sizes lda_array;
  const void* Barray;
  Type b_type = a_type;
  Sizes ldb_array;
  Scalar beta_array;
  const void* Carray;
  Type c_type = a_type;
  Sizes ldc_array;
  const void* Darray = Carray;
  Type d_type = c_type;
  Sizes ldd_array = ldc_array;
  Size group_count;
  Sizes group_size;
  Type compute_type = a_type;
  rocblas_gemm_algo algo = rocblas_gemm_algo_standard;
  std::uint32_t flags = 0;
  std::vector<GemmEx> parts;  // the groups that have work

  void describe(auto& arg) { arg.size({"group_count", "group_count"}, group_count); }

  GemmEx group(Size g, Size first_member) const {
    const auto scalar = [&](const Scalar& array) {
      return Scalar{static_cast<const std::byte*>(array.pointer) + g * bytes_of(compute_type), compute_type};
    };
    const auto matrices = [&](const void* array, Type type, const Sizes& steps) {
      return operand(array, type, steps[g], 0, true).skipping(array == nullptr ? 0 : first_member);
    };
    const Operand a = matrices(Aarray, a_type, lda_array), b = matrices(Barray, b_type, ldb_array);
    const Operand c = matrices(Carray, c_type, ldc_array), d = matrices(Darray, d_type, ldd_array);
    const Scalar alpha = scalar(alpha_array), beta = scalar(beta_array);
    const Size m = m_array[g], n = n_array[g], k = k_array[g], count = group_size[g];
    return {transa_array[g], transb_array[g], m, n, k, alpha, a, b, beta, c, d, count, compute_type, algo, 0, flags};
  }

  void check(auto& checks) {
    checks.scan_too(parts);
    checks.sizes().done_if(group_count == 0);
    for (const void* array : std::initializer_list<const void*>{transa_array, transb_array, m_array.data, n_array.data,
                                                                k_array.data, lda_array.data, ldb_array.data,
                                                                ldc_array.data, ldd_array.data, group_size.data}) {
      checks.require(array != nullptr, rocblas_status_invalid_pointer);
    }
    checks.pointer(alpha_array.pointer).pointer(beta_array.pointer);
    checks.require(is_compute_type(compute_type), rocblas_status_invalid_value);
    Size members = 0;
    for (Size g = 0; g < group_count && checks.passed(); members += group_size[g++]) {
      checks.require(group_size[g] >= 0, rocblas_status_invalid_size);
      if (GemmEx next = group(g, members); checks.includes(next)) parts.push_back(next);
    }
    if (members > 0) checks.pointer(Aarray).pointer(Barray).pointer(Carray).pointer(Darray);
  }

  // A device scalar may lie in the output of its own group, or of an earlier one.
  void run(Queue& queue) const {
    const auto listed = [&](const Scalar& array) {
      return Scalar{.pointer = array.pointer, .type = compute_type, .stride = 1};
    };
    Scalar alphas = listed(alpha_array), betas = listed(beta_array);
    std::optional<ScalarCopies> copies;
    if (!queue.host_pointers && !queue.sizing() && !parts.empty())
      copies.emplace(queue, std::array{&alphas, &betas}, group_count);
    const auto move = [&](Scalar& scalar, const Scalar& from, const Scalar& to) {
      if (!copies || scalar.pointer == nullptr) return;
      const Size offset = static_cast<const std::byte*>(scalar.pointer) - static_cast<const std::byte*>(from.pointer);
      scalar.pointer = static_cast<const std::byte*>(to.pointer) + offset;
    };
    for (GemmEx each : parts) {
      move(each.alpha, alpha_array, alphas);
      move(each.beta, beta_array, betas);
      each.run(queue);
    }
  }

  void adjust(auto& log) const { log.only_traced = true; }
};

}  // namespace rook::routines

// dot, asum, nrm2, iamax and iamin.
#pragma once

#include "kernels/level1/level1.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// result = x^T y, or x^H y
struct Dot {
  Size n;
  Operand x, y;
  Size batch_count = 1;
  Results result;
  Type execution_type = x.type == types::bf16 ? types::f32 : x.type;
  bool conjugate = false;

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.operand(names::x, x, Shape::vector(n), input, "a_type");
    arg.operand(names::y, y, Shape::vector(n), input, "b_type");
    arg.batch(batch_count);
    arg.type("c_type", result.type);
    arg.type("compute_type", execution_type);
  }

  bool has_legal_types() const {
    using namespace types;
    if (x.type != y.type) return false;
    if (x.type == result.type && x.type == execution_type) return is_one_of(x.type, {f16, f32, f64, c32, c64});
    return is_one_of(std::array{x.type, result.type, execution_type},
                     {{f16, f16, f32}, {bf16, bf16, f32}, {f32, f64, f64}});
  }

  void check(auto& checks) {
    checks.no_workspace().done_if(batch_count <= 0).pointer(result.data);
    if (n > 0) checks.operands().types(has_legal_types());
    checks.scans_inputs_again = true;
  }

  void run(Queue& queue) const { dot(queue, {n, batch_count, x, y}, conjugate, result); }
  void adjust(auto& /*log*/) const {}
};

// result = a measure of x
struct Reduction {
  enum class Kind : std::uint8_t { asum, nrm2, iamax, iamin };

  Size n;
  Operand x;
  Size batch_count = 1;
  Results result;
  Type execution_type = sum_type();
  Kind kind;

  Type sum_type() const { return bytes_of(x.type) == 2 ? types::f32 : real_type(x.type); }
  Size length() const { return x.step > 0 ? n : 0; }

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.operand(names::x, x, Shape::vector(length()), input, "a_type");
    arg.type("b_type", result.type);
    arg.batch(batch_count);
    arg.type("compute_type", execution_type);
  }

  bool has_legal_types() const {
    return result.type == real_type(x.type) && execution_type == sum_type() &&
           is_one_of(execution_type, {types::f32, types::f64});
  }

  void check(auto& checks) {
    checks.no_workspace().pointer(result.data).done_if(batch_count <= 0);
    if (length() > 0) checks.operands().types(!checks.typed() || has_legal_types());
  }

  void run(Queue& queue) const {
    const Vectors vectors{length(), batch_count, x};
    if (kind == Kind::asum) return asum(queue, vectors, result);
    if (kind == Kind::nrm2) return nrm2(queue, vectors, result);
    find_extreme(queue, vectors, kind == Kind::iamin, result);
  }

  void adjust(auto& log) const {
    if (!log.entry.typed) return;
    log.drop_prefix();
    log.bench_types_last();
  }
};

}  // namespace rook::routines

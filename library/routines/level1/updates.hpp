// copy, swap, scal and axpy.
#pragma once

#include "kernels/level1/level1.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// y = x, or x and y change places
struct Copy {
  Size n;
  Operand x, y;
  Size batch_count = 1;
  bool swaps = false;

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.operand(names::x, x, Shape::vector(n), swaps ? updated : input);
    arg.operand(names::y, y, Shape::vector(n), swaps ? updated : output);
    arg.batch(batch_count);
  }

  void check(auto& checks) { checks.no_workspace().done_if(n <= 0 || batch_count <= 0).operands(); }

  void run(Queue& queue) const { (swaps ? swap : copy)(queue, {n, batch_count, x, y}); }

  void adjust(auto& log) const {
    if (swaps) log.bench.move_to_back({"stride_x", "stride_y", "batch_count"});
  }
};

inline bool is_legal_scaling(Type alpha, Type x, Type execution) {
  using namespace types;
  if (alpha == x && x == execution) return is_one_of(x, {f16, f32, f64, c32, c64});
  return execution == f32 && is_one_of(x, {f16, bf16}) && is_one_of(alpha, {x, f32});
}

// The _ex forms of scal and axpy do not log an alpha that is on the device.
void omit_device_alpha(auto& log) {
  log.replayable = log.host_pointers();
  if (!log.host_pointers()) log.trace.erase({"alpha"});
}

// x = alpha x
struct Scal {
  Size n;
  Scalar alpha;
  Operand x;
  Size batch_count = 1;
  Type execution_type = x.type;

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha, "a_type");
    arg.operand(names::x, x, Shape::vector(n), updated, "b_type");
    arg.batch(batch_count);
    arg.type("compute_type", execution_type);
  }

  bool has_legal_types() const {
    const bool real_alpha = is_complex_type(x.type) && alpha.type == real_type(x.type);
    return is_legal_scaling(real_alpha ? x.type : alpha.type, x.type, execution_type);
  }

  void check(auto& checks) {
    checks.no_workspace().done_if(n <= 0 || x.step <= 0 || batch_count <= 0).types(has_legal_types());
    if (!checks.typed()) checks.pointer(x.data);  // only scal_ex lets alpha = 1 excuse a null x
    checks.resolve_batch_scalars();
    checks.unchanged_if(alpha.is(1)).operands();
  }

  void run(Queue& queue) const { scal(queue, {n, batch_count, x}, alpha); }

  void adjust(auto& log) const {
    if (!log.entry.typed) {
      log.bench_types({{"a_type", x.type}, {"b_type", alpha.type}});
      if (log.entry.form == Form::batched) log.drop_prefix();
      return;
    }
    log.bench_types_last();
    omit_device_alpha(log);
  }
};

// y = alpha x + y
struct Axpy {
  Size n;
  Scalar alpha;
  Operand x, y;
  Size batch_count = 1;
  Type execution_type = x.type;

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.scalar(names::alpha, alpha, "a_type");
    arg.operand(names::x, x, Shape::vector(n), input_times(alpha), "b_type");
    arg.operand(names::y, y, Shape::vector(n), updated, "c_type");
    arg.batch(batch_count);
    arg.type("compute_type", execution_type);
  }

  void check(auto& checks) {
    checks.no_workspace().done_if(n <= 0 || batch_count <= 0).pointer(alpha.pointer);
    checks.types(x.type == y.type && is_legal_scaling(alpha.type, x.type, execution_type));
    checks.resolve_batch_scalars();
    checks.unchanged_if(alpha.is(0)).operands();
  }

  void run(Queue& queue) const { axpy(queue, {n, batch_count, x, y}, alpha); }

  void adjust(auto& log) const {
    if (log.entry.typed) return omit_device_alpha(log);
    log.bench.relabel("batch_count", "batch");
    log.profile.relabel("batch_count", "batch");
  }
};

}  // namespace rook::routines

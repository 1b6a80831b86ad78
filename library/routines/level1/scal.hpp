#pragma once

#include "kernels/level1/level1.hpp"
#include "routines/description.hpp"

namespace rook::routines {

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
    using namespace types;
    return is_one_of(std::array{alpha.type, x.type, execution_type}, {{f16, f16, f16},
                                                                      {f16, f16, f32},
                                                                      {f32, f16, f32},
                                                                      {bf16, bf16, f32},
                                                                      {f32, bf16, f32},
                                                                      {f32, f32, f32},
                                                                      {f64, f64, f64},
                                                                      {c32, c32, c32},
                                                                      {c64, c64, c64},
                                                                      {f32, c32, c32},
                                                                      {f64, c64, c64}});
  }

  void check(auto& checks) {
    checks.done_if(n <= 0 || x.step <= 0 || batch_count <= 0).types(has_legal_types());
    if (!checks.typed()) checks.pointer(x.data);  // only scal_ex lets alpha = 1 excuse a null x
    checks.scalars().batch_scalars(alpha);
    checks.unchanged_if(alpha.is(1)).operands();
  }

  void run(Queue& queue) const { scale(queue, n, alpha, x, batch_count); }

  void adjust(auto& log) const {
    if (!log.entry.typed) {
      log.bench_types({{"a_type", x.type}, {"b_type", alpha.type}});
      if (log.entry.form == Form::batched) log.name.erase(0, sizeof "rocblas");
      return;
    }
    log.bench.move_to_back({"a_type", "b_type", "compute_type"});
    if (alpha.type == x.type && x.type == execution_type) {
      log.bench.erase({"b_type", "compute_type"});
      log.bench.relabel("a_type", "r");
    }
    log.replayable = log.host_pointers();
    if (!log.host_pointers()) log.trace.erase({"alpha"});
  }
};

}  // namespace rook::routines

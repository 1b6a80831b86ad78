// rot, rotm, rotg and rotmg.
#pragma once

#include "kernels/level1/level1.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// (x, y) = (c x + s y, c y - conj(s) x)
struct Rot {
  Size n;
  Operand x, y;
  Scalar c, s;
  Size batch_count = 1;
  Type execution_type = x.type;

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.operand(names::x, x, Shape::vector(n), updated, "a_type");
    arg.operand(names::y, y, Shape::vector(n), updated, "b_type");
    arg.scalar_by_address(c);
    arg.scalar_by_address(s);
    arg.type("c_type", s.type);
    arg.batch(batch_count);
    arg.type("compute_type", execution_type);
  }

  bool has_legal_types() const {
    using namespace types;
    return x.type == y.type && is_one_of(x.type, {f16, bf16, f32, f64, c32, c64}) &&
           is_one_of(s.type, {x.type, real_type(x.type)}) && execution_type == (bytes_of(x.type) == 2 ? f32 : x.type);
  }

  void check(auto& checks) {
    checks.no_workspace().done_if(n <= 0 || batch_count <= 0).pointer(c.pointer).pointer(s.pointer).operands();
    checks.types(has_legal_types()).resolve_scalars();
  }

  void run(Queue& queue) const { rot(queue, {n, batch_count, x, y}, c, s); }

  void adjust(auto& log) const {
    if (!log.entry.typed) log.bench_types({{"a_type", x.type}, {"b_type", c.type}, {"c_type", s.type}});
    log.bench.move_to_front({"a_type", "b_type", "c_type", "compute_type"});
  }
};

// (x, y) = H (x, y), where param holds a flag and those entries of H that the flag does not imply
struct Rotm {
  Size n;
  Operand x, y, param;
  Size batch_count = 1;

  void describe(auto& arg) {
    arg.size(names::n, n);
    arg.operand(names::x, x, Shape::vector(n), updated);
    arg.operand(names::y, y, Shape::vector(n), updated);
    arg.operand({}, param, Shape::item(5), partly_used);
    arg.batch(batch_count);
  }

  // Whether one param on the host serves the whole batch and is the identity.
  bool is_identity() const {
    if (param.data == nullptr || param.indirect || param.stride != 0) return false;
    return (param.type == types::f32 ? *param.member<float>(0) : *param.member<double>(0)) == -2;
  }

  void check(auto& checks) {
    checks.no_workspace().done_if(n <= 0 || batch_count <= 0);
    if (checks.host_pointers() && checks.passed()) checks.done_if(is_identity());
    checks.operands().require(!checks.host_pointers() || !checks.batched(), rocblas_status_not_implemented);
  }

  void run(Queue& queue) const { rotm(queue, {n, batch_count, x, y}, param); }
  void adjust(auto& /*log*/) const {}
};

// The rotation that takes (a, b) to (r, 0)
struct Rotg {
  Operand a, b, c, s;
  Size batch_count = 1;

  void describe(auto& arg) {
    arg.operand({nullptr, "stride_a"}, a, Shape::item(), updated);
    arg.operand({nullptr, "stride_b"}, b, Shape::item(), updated);
    arg.operand({nullptr, "stride_c"}, c, Shape::item(), output);
    arg.operand({nullptr, "stride_d"}, s, Shape::item(), output);
    arg.batch(batch_count);
  }

  void check(auto& checks) { checks.no_workspace().done_if(batch_count <= 0).operands(); }

  void run(Queue& queue) const { rotg(queue, Givens{a, b, c, s}, batch_count); }

  void adjust(auto& log) const { log.bench_types({{"a_type", a.type}, {"b_type", c.type}}); }
};

// The modified rotation that takes (sqrt(d1) x1, sqrt(d2) y1) to (r, 0)
struct Rotmg {
  Operand d1, d2, x1, y1, param;
  Size batch_count = 1;

  void describe(auto& arg) {
    arg.operand({nullptr, "stride_a"}, d1, Shape::item(), updated);
    arg.operand({nullptr, "stride_b"}, d2, Shape::item(), updated);
    arg.operand({nullptr, "stride_x"}, x1, Shape::item(), updated);
    arg.operand({nullptr, "stride_y"}, y1, Shape::item(), input);
    arg.operand({nullptr, "stride_c"}, param, Shape::item(5), partly_used);
    arg.batch(batch_count);
  }

  void check(auto& checks) { checks.no_workspace().done_if(batch_count <= 0).operands(); }

  void run(Queue& queue) const { rotmg(queue, ModifiedGivens{d1, d2, x1, y1, param}, batch_count); }

  void adjust(auto& log) const {
    log.bench.move_to_front({"r", "batch_count", "stride_a", "stride_b", "stride_c"});
    log.profile.move_to_front({"stride_a", "stride_b", "stride_c"});
  }
};

}  // namespace rook::routines

#pragma once

#include "kernels/level2/level2.hpp"
#include "routines/description.hpp"

namespace rook::routines {

// x = op(A) x or x = op(A)^-1 x, for a triangular matrix in any layout
struct Trmv {
  Fill uplo;
  Op transA;
  Diag diag;
  Size n, k = 0;
  Operand A, x;
  Size batch_count = 1;
  Layout layout = Layout::dense;
  bool solves = false;

  Shape shape() const { return Shape::triangular(uplo, diag, n).stored_as(layout, k); }

  void describe(auto& arg) {
    arg.option(names::uplo, uplo);
    arg.option(names::trans_a, transA);
    arg.option(names::diag, diag);
    arg.size(names::n, n);
    if (layout == Layout::band) arg.size(solves ? names::k : Name{"k", "k"}, k);
    arg.operand(names::a_in(layout), A, shape(), input);
    arg.operand(names::x, x, Shape::vector(n), updated);
    arg.batch(batch_count);
  }

  void check(auto& checks) {
    checks.report_while_sizing(!solves || layout == Layout::dense).options().sizes();
    checks.require(A.step >= 1, rocblas_status_invalid_size).done_if(n == 0 || batch_count == 0).operands();
  }

  void run(Queue& queue) const {
    const TriangularSystem system{transA, View::of(A, shape()), x.from_first_of(n), batch_count};
    solves ? solve_triangular(queue, system) : multiply_triangular(queue, system);
  }

  void adjust(auto& log) const {
    if (solves) {
      log.replayable = log.host_pointers();
    } else if (layout != Layout::band && log.entry.form == Form::strided_batched) {
      log.trace.add("incx again", std::to_string(x.step));
      log.trace.move_to_back({"stride_a", "incx again", "stride_x", "batch_count"});
    }
  }
};

}  // namespace rook::routines

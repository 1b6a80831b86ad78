#include "common/routine.hpp"

namespace rook::client {
namespace {

Shapes shapes(const Problem& p) {
  return {.a = matrix(p.trans_a, p.m, p.k).read_if(p.alpha != 0.0),
          .b = matrix(p.trans_b, p.k, p.n).read_if(p.alpha != 0.0),
          .c = matrix(p.m, p.n).read_if(p.beta != 0.0),
          .d = matrix(p.m, p.n).in_place_of(Slot::c)};
}

void reference(const Problem& p, Operands& v) {
  (p.is("gemm") ? v.c : v.d) = p.alpha * (op(p.trans_a, v.a) * op(p.trans_b, v.b)) + p.beta * v.c;
}

Work work(const Problem& p) { return {product(p.complex() ? 8 : 2, p.m, p.n, std::max<int64_t>(p.k, 1))}; }

const Registration gemm({
    .families = "gemm",
    .level = 3,
    .columns = "transA transB M N K alpha lda stride_a beta ldb stride_b ldc stride_c batch_count",
    .shapes = shapes,
    .reference = reference,
    .work = work,
});

const Registration gemm_ex({
    .families = "gemm_ex",
    .level = 3,
    .type_flags = "a b c d",
    .combinations = "h hhhhs hhsss bbbbs bbsss iiIII s d c z",
    .columns = "transA transB M N K alpha lda stride_a beta ldb stride_b ldc stride_c ldd stride_d +batch_count",
    .shapes = shapes,
    .reference = reference,
    .work = work,
});

}  // namespace
}  // namespace rook::client

// Level 3, but for gemm.
#include <algorithm>

#include "common/routine.hpp"

namespace rook::client {
namespace {

bool is_left(const Problem& p) { return p.side == rocblas_side_left; }
int64_t order(const Problem& p) { return is_left(p) ? p.m : p.n; }
bool is_hermitian(const Problem& p) { return p.function->family.starts_with("he"); }
double flops(const Problem& p, double real) { return p.complex() ? 4 * real : real; }

Shape half(const Problem& p, int64_t size) { return (is_hermitian(p) ? hermitian : symmetric)(p.uplo, size); }
Matrix from_side(const Problem& p, const Matrix& a, const Matrix& b) { return is_left(p) ? a * b : b * a; }

const Registration symm({
    .families = "symm hemm",
    .level = 3,
    .columns = "side uplo M N alpha lda stride_a ldb stride_b beta ldc stride_c batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = half(p, order(p)).read_if(p.alpha != 0.0),
                        .b = matrix(p.m, p.n).read_if(p.alpha != 0.0),
                        .c = matrix(p.m, p.n).read_if(p.beta != 0.0)};
        },
    .reference = [](const Problem& p, Operands& v) { v.c = p.alpha * from_side(p, v.a, v.b) + p.beta * v.c; },
    .work = [](const Problem& p) { return Work{flops(p, product(2, p.m, p.n, order(p)))}; },
});

// herk_ex's scalars are the real parts of what the clients pass.
Value scalar(const Problem& p, Value value) { return p.is("herk_ex") ? value.real() : value; }
bool is_rank_2k(const Problem& p) { return p.function->family.ends_with("2k"); }

Shapes update_shapes(const Problem& p) {
  const bool has_product = scalar(p, p.alpha) != 0.0;
  return {.a = matrix(p.trans_a, p.n, p.k).read_if(has_product),
          .b = (p.is("gemmt") ? matrix(p.trans_b, p.k, p.n) : matrix(p.trans_a, p.n, p.k)).read_if(has_product),
          .c = half(p, p.n).read_if(scalar(p, p.beta) != 0.0)};
}

void update_reference(const Problem& p, Operands& v) {
  const auto turned = is_hermitian(p) ? adjoint : transpose;
  const Matrix b = p.is("gemmt") ? op(p.trans_b, v.b) : turned(op(p.trans_a, p.function->has("b") ? v.b : v.a));
  const Matrix term = scalar(p, p.alpha) * (op(p.trans_a, v.a) * b);
  v.c = (is_rank_2k(p) ? term + turned(term) : term) + scalar(p, p.beta) * v.c;
  for (int64_t i = 0; is_hermitian(p) && i < p.n; ++i) v.c.values[i * (p.n + 1)].imag(0);
}

Work update_work(const Problem& p) {
  const bool counts_diagonal = p.is("syrkx") || p.is("gemmt");
  return {flops(p, product(is_rank_2k(p) ? 2 : 1, p.n, counts_diagonal ? p.n + 1 : p.n, p.k))};
}

bool update_accepts(const Problem& p) {
  const auto refused = is_hermitian(p) ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose;
  return p.is("gemmt") || !p.complex() || p.trans_a != refused;
}

constexpr Routine update(std::string_view families, std::string_view columns, std::string_view combinations = {}) {
  return {families,         3,           combinations.empty() ? "" : "a - c",
          combinations,     columns,     update_shapes,
          update_reference, update_work, update_accepts};
}

constexpr std::string_view syrk_columns = "uplo transA N K alpha lda stride_a beta ldc stride_c batch_count";
const Registration syrk(update("syrk herk", syrk_columns));
const Registration syrk_ex(update("syrk_ex", syrk_columns, "hhhhs hhsss bbbbs bbsss ssssd ssddd"));
const Registration herk_ex(update("herk_ex", syrk_columns, "ccccz cczzz"));
const Registration syr2k(update("syr2k syrkx",
                                "uplo transA N K alpha lda stride_a ldb beta stride_b ldc stride_c batch_count"));
const Registration her2k(update("her2k herkx",
                                "uplo transA N K alpha lda stride_a ldb stride_b beta ldc stride_c batch_count"));
const Registration gemmt(
    update("gemmt", "uplo transA transB N K alpha lda stride_a ldb beta stride_b ldc stride_c batch_count"));

Shapes triangular_shapes(const Problem& p) {
  return {.a = triangular(p.uplo, p.diag, order(p)).read_if(p.alpha != 0.0),
          .b = matrix(p.m, p.n).read_if(p.alpha != 0.0),
          .c = matrix(p.m, p.n).in_place_of(Slot::b),
          .d = Shape{}.read_if(false)};  // trsm_ex's invA
}

Work triangular_work(const Problem& p) { return {flops(p, product(p.m, p.n, order(p)))}; }

const Registration trmm({
    .families = "trmm",
    .level = 3,
    .columns = "side uplo transA diag M N alpha lda stride_a ldb stride_b ldc stride_c batch_count",
    .shapes = triangular_shapes,
    .reference = [](const Problem& p, Operands& v) { v.c = p.alpha * from_side(p, op(p.trans_a, v.a), v.b); },
    .work = triangular_work,
});

const Registration trsm({
    .families = "trsm trsm_ex",
    .level = 3,
    .combinations = "s d c z",
    .columns = "side uplo transA diag M N alpha lda stride_a ldb stride_b batch_count",
    .shapes = triangular_shapes,
    .reference =
        [](const Problem& p, Operands& v) {
          if (p.alpha == 0.0) return;
          const Matrix a = op(p.trans_a, v.a);
          v.b = is_left(p) ? solve(a, p.alpha * v.b) : transpose(solve(transpose(a), p.alpha * transpose(v.b)));
        },
    .work = triangular_work,
});

const Registration trtri({
    .families = "trtri",
    .level = 3,
    .columns = "uplo diag N lda stride_a batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = triangular(p.uplo, p.diag, p.n),
                        .d = triangular(p.uplo, rocblas_diagonal_non_unit, p.n).in_place_of(Slot::a)};
        },
    .reference =
        [](const Problem& p, Operands& v) {
          Matrix identity(p.n, p.n);
          for (int64_t i = 0; i < p.n; ++i) identity.set(i, i, 1);
          v.d = solve(v.a, identity);
        },
    .work = [](const Problem& p) { return Work{product(p.complex() ? 8 : 1, p.n, p.n, p.n) / 3}; },
});

const Registration geam({
    .families = "geam",
    .level = 3,
    .columns = "transA transB M N alpha lda stride_a beta ldb stride_b ldc stride_c batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = matrix(p.trans_a, p.m, p.n).read_if(p.alpha != 0.0),
                        .b = matrix(p.trans_b, p.m, p.n).read_if(p.beta != 0.0),
                        .c = matrix(p.m, p.n).read_if(false)};
        },
    .reference = [](const Problem& p,
                    Operands& v) { v.c = p.alpha * op(p.trans_a, v.a) + p.beta * op(p.trans_b, v.b); },
    .work = [](const Problem& p) { return Work{product(p.complex() ? 14 : 3, p.m, p.n)}; },
});

const Registration dgmm({
    .families = "dgmm",
    .level = 3,
    .columns = "side M N lda stride_a incx ldc stride_c batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = matrix(p.m, p.n), .c = matrix(p.m, p.n).read_if(false), .x = vector(order(p))};
        },
    .reference =
        [](const Problem& p, Operands& v) {
          v.c.roundings = 2;
          for (int64_t j = 0; j < p.n; ++j) {
            for (int64_t i = 0; i < p.m; ++i) v.c.set(i, j, v.a(i, j) * v.x(is_left(p) ? i : j));
          }
        },
    .work = [](const Problem& p) { return Work{product(p.complex() ? 6 : 1, p.m, p.n)}; },
});

void minimum_reference(const Problem& p, Operands& v) {
  const Matrix a = p.alpha * op(p.trans_a, v.a);
  const Matrix b = p.alpha * op(p.trans_b, v.b);
  const bool plus_min = p.geam_ex_op == rocblas_geam_ex_operation_plus_min;
  v.d = p.beta * v.c;
  v.d.roundings += plus_min ? as_double(p.k) : 1;
  for (int64_t at = 0; at < p.m * p.n; ++at) {
    Value& result = v.d.values[at];
    double& bound = v.d.magnitudes[at];
    for (int64_t l = 0; l < p.k; ++l) {
      const double x = a(at % p.m, l).real();
      const double y = b(l, at / p.m).real();
      result = plus_min ? result + std::min(x, y) : std::min(result.real(), x + y);
      bound = plus_min ? bound + std::abs(std::min(x, y)) : std::max(bound, std::abs(x) + std::abs(y));
    }
  }
}

const Registration geam_ex({
    .families = "geam_ex",
    .level = 3,
    .type_flags = "a b c d",
    .combinations = "h s d",
    .columns = "transA transB M N K alpha lda ldb beta ldc ldd",
    .shapes = [](const Problem& p) { return find_routine("gemm_ex")->shapes(p); },
    .reference = minimum_reference,
    .work = [](const Problem& p) { return Work{product(2, p.m, p.n, p.k)}; },
    .accepts =
        [](const Problem& p) {
          return p.trans_a != rocblas_operation_conjugate_transpose &&
                 p.trans_b != rocblas_operation_conjugate_transpose;
        },
});

}  // namespace
}  // namespace rook::client

// All of level 2 but gemv. A family's name gives its matrix: the first letter the structure, the second the storage.
#include "common/routine.hpp"

namespace rook::client {
namespace {

bool is_hermitian(const Problem& p) { return p.function->family.starts_with('h'); }

Shape triangle(const Problem& p) {
  const std::string_view family = p.function->family;
  const Shape dense = family.starts_with('t') ? triangular(p.uplo, p.diag, p.n)
                      : is_hermitian(p)       ? hermitian(p.uplo, p.n)
                                              : symmetric(p.uplo, p.n);
  return family[1] == 'b' ? dense.banded(p.k) : family[1] == 'p' ? dense.packed() : dense;
}

// Of a triangle of that order, within `width` diagonals beside the main one.
double off_diagonal(int64_t order, int64_t width) {
  const int64_t diagonals = std::min(width, order);
  return product(diagonals, order) - (product(diagonals, diagonals + 1) / 2);
}

double beside_diagonal(const Problem& p) { return off_diagonal(p.n, p.function->has("k") ? p.k : p.n); }
double stored(const Problem& p) { return beside_diagonal(p) + as_double(p.n); }
double mirrored(const Problem& p) { return beside_diagonal(p) + stored(p); }
double per_operation(const Problem& p) { return p.complex() ? 4 : 1; }

int64_t x_length(const Problem& p) { return p.transposed() ? p.m : p.n; }

const Registration gbmv({
    .families = "gbmv",
    .level = 2,
    .columns = "transA M N KL KU alpha lda stride_a incx stride_x beta incy stride_y batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = matrix(p.m, p.n).banded(p.kl, p.ku).read_if(p.alpha != 0.0),
                        .x = vector(x_length(p)).read_if(p.alpha != 0.0),
                        .y = vector(p.transposed() ? p.n : p.m).read_if(p.beta != 0.0 || x_length(p) == 0)};
        },
    .reference =
        [](const Problem& p, Operands& v) {
          if (x_length(p) > 0) v.y = p.alpha * (op(p.trans_a, v.a) * v.x) + p.beta * v.y;
        },
    .work =
        [](const Problem& p) {
          const double band = off_diagonal(x_length(p), p.kl) + off_diagonal(x_length(p), p.ku);
          return Work{(2 * per_operation(p) * band) + product(p.complex() ? 22 : 5, x_length(p)),
                      band + as_double(x_length(p))};
        },
});

Routine symmetric_product(std::string_view families, std::string_view columns) {
  return {
      .families = families,
      .level = 2,
      .columns = columns,
      .shapes =
          [](const Problem& p) {
            return Shapes{.a = triangle(p).read_if(p.alpha != 0.0),
                          .x = vector(p.n).read_if(p.alpha != 0.0),
                          .y = vector(p.n).read_if(p.beta != 0.0)};
          },
      .reference = [](const Problem& p, Operands& v) { v.y = p.alpha * (v.a * v.x) + p.beta * v.y; },
      .work =
          [](const Problem& p) {
            const int vectors = p.is("hbmv") ? 2 : is_hermitian(p) ? 3 : 1;
            return Work{2 * per_operation(p) * (mirrored(p) + as_double(p.n)), stored(p) + product(vectors, p.n)};
          },
  };
}

const Registration symv(symmetric_product("symv hemv spmv hpmv",
                                          "uplo N alpha lda stride_a incx stride_x beta incy stride_y batch_count"));
const Registration sbmv(symmetric_product("sbmv hbmv",
                                          "uplo N K alpha lda stride_a incx stride_x beta incy stride_y batch_count"));

bool solves(const Problem& p) { return p.function->family.ends_with("sv"); }

Routine triangular_routine(std::string_view families, std::string_view columns) {
  return {
      .families = families,
      .level = 2,
      .columns = columns,
      .shapes = [](const Problem& p) { return Shapes{.a = triangle(p), .x = vector(p.n)}; },
      .reference = [](const Problem& p,
                      Operands& v) { v.x = solves(p) ? solve(op(p.trans_a, v.a), v.x) : op(p.trans_a, v.a) * v.x; },
      .work =
          [](const Problem& p) {
            return Work{per_operation(p) * mirrored(p), solves(p) ? 0 : stored(p) + product(p.is("tpmv") ? 0 : 2, p.n)};
          },
  };
}

const Registration trmv(triangular_routine("trmv trsv", "uplo transA diag N lda stride_a incx stride_x batch_count"));
const Registration tbmv(triangular_routine("tbmv tbsv", "uplo transA diag N K lda stride_a incx stride_x batch_count"));
const Registration tpmv(triangular_routine("tpmv tpsv", "uplo transA diag N stride_a incx stride_x batch_count"));

const Registration ger({
    .families = "ger geru gerc",
    .level = 2,
    .columns = "M N alpha lda stride_a incx stride_x incy stride_y batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = matrix(p.m, p.n),
                        .x = vector(p.m).read_if(p.alpha != 0.0),
                        .y = vector(p.n).read_if(p.alpha != 0.0)};
        },
    .reference = [](const Problem& p,
                    Operands& v) { v.a = p.alpha * (v.x * (p.is("gerc") ? adjoint(v.y) : transpose(v.y))) + v.a; },
    .work =
        [](const Problem& p) {
          return Work{(2 * per_operation(p) * product(p.m, p.n)) + product(p.complex() ? 6 : 1, std::min(p.m, p.n)),
                      product(p.m, p.n) + as_double(p.m + p.n)};
        },
});

Routine symmetric_update(std::string_view families, std::string_view columns) {
  return {
      .families = families,
      .level = 2,
      .columns = columns,
      .shapes =
          [](const Problem& p) {
            const Shape factor = vector(p.n).read_if(p.alpha != 0.0);
            return Shapes{.a = triangle(p), .x = factor, .y = factor};
          },
      .reference =
          [](const Problem& p, Operands& v) {
            const auto turned = is_hermitian(p) ? adjoint : transpose;
            const Matrix term = p.alpha * (v.x * turned(p.function->has("y") ? v.y : v.x));
            v.a = (p.function->has("y") ? term + turned(term) : term) + v.a;
          },
      .work =
          [](const Problem& p) {
            const int rank = p.function->has("y") ? 2 : 1;
            if (is_hermitian(p)) return Work{product(4, rank, p.n, p.n + rank - 1), stored(p) + product(rank, p.n)};
            return Work{product(rank, p.n, p.n + 2), (2 * stored(p)) + product(rank, p.n)};
          },
  };
}

const Registration syr(symmetric_update("syr her", "uplo N alpha lda stride_a incx stride_x batch_count"));
const Registration spr(symmetric_update("spr hpr", "uplo N alpha stride_a incx stride_x batch_count"));
const Registration syr2(symmetric_update("syr2 her2",
                                         "uplo N alpha lda stride_a incx stride_x incy stride_y batch_count"));
const Registration spr2(symmetric_update("spr2 hpr2", "uplo N alpha stride_a incx stride_x incy stride_y batch_count"));

}  // namespace
}  // namespace rook::client

// Level 1, but for scal and the rotations.
#include <cblas.h>

#include "common/routine.hpp"

namespace rook::client {
namespace {

Shapes two_vectors(const Problem& p) { return {.x = vector(p.n), .y = vector(p.n)}; }

const Registration copy({
    .families = "copy",
    .level = 1,
    .columns = "N incx incy stride_x stride_y batch_count",
    .shapes = [](const Problem& p) { return Shapes{.x = vector(p.n), .y = vector(p.n).read_if(false)}; },
    .reference = [](const Problem&, Operands& v) { v.y = v.x; },
    .work = [](const Problem& p) { return Work{0, product(2, p.n)}; },
});

const Registration swap({
    .families = "swap",
    .level = 1,
    .columns = "N incx incy stride_x stride_y batch_count",
    .shapes = two_vectors,
    .reference = [](const Problem&, Operands& v) { std::swap(v.x, v.y); },
    .work = [](const Problem& p) { return Work{0, product(4, p.n)}; },
});

constexpr Routine axpy(std::string_view family, std::string_view type_flags = {},
                       std::string_view combinations = {}) noexcept {
  return {
      .families = family,
      .level = 1,
      .type_flags = type_flags,
      .combinations = combinations,
      .columns = "N alpha incx incy stride_x stride_y batch_count",
      .shapes = [](const Problem& p) { return Shapes{.x = vector(p.n).read_if(p.alpha != 0.0), .y = vector(p.n)}; },
      .reference = [](const Problem& p, Operands& v) { v.y = p.alpha * v.x + v.y; },
      .work = [](const Problem& p) { return Work{product(p.complex() ? 8 : 2, p.n), product(3, p.n)}; },
  };
}

const Registration typed_axpy(axpy("axpy"));
const Registration extended_axpy(axpy("axpy_ex", "alpha x y", "h hhhhs shhss bbbbs sbbss s d c z"));

bool conjugates(const Problem& p) { return p.function->family.starts_with("dotc"); }

constexpr Routine dot(std::string_view families, std::string_view type_flags = {},
                      std::string_view combinations = {}) noexcept {
  return {
      .families = families,
      .level = 1,
      .type_flags = type_flags,
      .combinations = combinations,
      .columns = "N incx incy stride_x stride_y batch_count +algo",
      .shapes = two_vectors,
      .reference = [](const Problem& p, Operands& v) { v.result = (conjugates(p) ? adjoint : transpose)(v.x) * v.y; },
      .work =
          [](const Problem& p) {
            return Work{product(!p.complex() ? 2 : conjugates(p) ? 9 : 8, p.n), product(2, p.n)};
          },
  };
}

const Registration typed_dot(dot("dot dotc"));
const Registration extended_dot(dot("dot_ex dotc_ex", "x y result", "h hhhhs bbbbs ssddd s d c z"));

// In the type's own precision, in which two magnitudes may tie.
int64_t extreme(const Problem& p, const Matrix& x) {
  const auto size = [&](int64_t i) { return p.types[0]->real().rounded(magnitude(x(i))).real(); };
  int64_t best = 0;
  for (int64_t i = 1; i < x.rows && !std::isnan(size(best)); ++i) {
    if (std::isnan(size(i)) || (p.is("iamax") ? size(i) > size(best) : size(i) < size(best))) best = i;
  }
  return best + 1;
}

void measure(const Problem& p, Operands& v) {
  const int n = static_cast<int>(p.n);
  if (n == 0 || p.step.x <= 0) {
    v.result = Matrix::number(0);
  } else if (p.is("iamax") || p.is("iamin")) {
    v.result = Matrix::number(as_double(extreme(p, v.x)));
  } else {
    v.result = Matrix::number((p.is("asum") ? cblas_dzasum : cblas_dznrm2)(n, v.x.values.data(), 1), n + 2);
  }
}

constexpr Routine measures(std::string_view families, std::string_view type_flags = {},
                           std::string_view combinations = {}) noexcept {
  return {
      .families = families,
      .level = 1,
      .type_flags = type_flags,
      .combinations = combinations,
      .columns = "N incx stride_x batch_count",
      .shapes = [](const Problem& p) { return Shapes{.x = vector(p.n)}; },
      .reference = measure,
      .work =
          [](const Problem& p) {
            const int flops = p.is("iamax") || p.is("iamin") ? 0 : !p.complex() ? 2 : p.is("asum") ? 4 : 8;
            return Work{product(flops, p.n), as_double(p.n)};
          },
  };
}

const Registration typed_measures(measures("asum nrm2 iamax iamin"));
const Registration extended_measures(measures("nrm2_ex", "x result", "hhhhs bbbbs s d cssss zdddd"));

}  // namespace
}  // namespace rook::client

// rot, rotm, rotg and rotmg.
#include <cblas.h>

#include "common/routine.hpp"

namespace rook::client {
namespace {

// Slots alpha and beta hold the c and s of rot; slot c holds the param of rotm and rotmg.
Shapes shapes(const Problem& p) { return {.c = vector(5), .x = vector(p.n), .y = vector(p.n)}; }

void transform(Operands& v, Value h11, Value h12, Value h21, Value h22) {
  Matrix x = h11 * v.x + h12 * v.y;
  v.y = h21 * v.x + h22 * v.y;
  v.x = std::move(x);
}

constexpr Routine rot(std::string_view family, std::string_view type_flags,
                      std::string_view combinations = {}) noexcept {
  return {
      .families = family,
      .level = 1,
      .type_flags = type_flags,
      .combinations = combinations,
      .columns = combinations.empty() ? "N incx incy stride_x stride_y batch_count"
                                      : "N incx stride_x incy stride_y batch_count",
      .shapes = shapes,
      .reference = [](const Problem& p,
                      Operands& v) { transform(v, p.alpha.real(), p.beta, -std::conj(p.beta), p.alpha.real()); },
      .work =
          [](const Problem& p) {
            return Work{product(!p.complex() ? 6 : p.types[2]->complex ? 20 : 12, p.n), product(4, p.n)};
          },
  };
}

const Registration typed_rot(rot("rot", "x c s"));
const Registration extended_rot(rot("rot_ex", "x y c", "hhhhs bbbbs s d ccscc c zzdzz z"));

const Registration rotm({
    .families = "rotm",
    .level = 1,
    .columns = "N incx incy stride_x stride_y batch_count",
    .shapes = shapes,
    .reference =
        [](const Problem&, Operands& v) {
          const double flag = v.c(0).real();
          if (flag == -2) return;
          transform(v, flag == 0 ? 1 : v.c(1), flag > 0 ? 1 : v.c(3), flag > 0 ? -1 : v.c(2), flag == 0 ? 1 : v.c(4));
        },
    .work = [](const Problem& p) { return Work{product(6, p.n), product(4, p.n)}; },
    .accepts = [](const Problem& p) { return p.device_mode || p.function->form == Form::plain; },
    .adjust =
        [](Slot slot, int64_t row, Value random) {
          return slot == Slot::c && row == 0 ? Value(std::clamp(std::round(3 * random.real()), -1.0, 1.0)) : random;
        },
});

void construct_rotation(const Problem& p, Operands& v) {
  const auto result = [](Value value) { return Matrix::number(value, 8); };
  const Value a = v.a(0);
  const Value b = v.b(0);
  const bool a_leads = p.complex() ? a != 0.0 : std::abs(a) > std::abs(b);
  const Value leader = a_leads ? a : b;
  const Value r = a == 0.0 ? b : leader / std::abs(leader) * std::hypot(std::abs(a), std::abs(b));
  const Value c = r != 0.0 ? (a / r).real() : p.complex() ? 0 : 1;
  const Value s = r != 0.0 ? std::conj(b / r) : 1.0 - c;
  v.a = result(r);
  if (!p.complex()) v.b = result(a_leads || r == 0.0 ? s : c == 0.0 ? 1 : 1.0 / c);
  v.c = result(c);
  v.d = result(s);
}

const Registration rotg({
    .families = "rotg",
    .level = 1,
    .type_flags = "a c",
    .columns = "stride_a stride_b stride_c stride_d batch_count",
    .shapes = [](const Problem&) { return Shapes{.c = vector(1).read_if(false), .d = vector(1).read_if(false)}; },
    .reference = construct_rotation,
    .work = [](const Problem&) { return Work{}; },
});

void construct_modified_rotation(const Problem& /*problem*/, Operands& v) {
  constexpr double roundings = 16;
  double d1 = v.a(0).real();
  double d2 = v.b(0).real();
  double x1 = v.x(0).real();
  std::array<double, 5> param{};
  for (int i = 0; i < 5; ++i) param.at(i) = v.c(i).real();
  cblas_drotmg(&d1, &d2, &x1, v.y(0).real(), param.data());
  v.a = Matrix::number(d1, roundings);
  v.b = Matrix::number(d2, roundings);
  v.x = Matrix::number(x1, roundings);
  for (int i = 0; i < 5; ++i) v.c.set(i, 0, param.at(i));
  v.c.roundings = roundings;
}

const Registration rotmg({
    .families = "rotmg",
    .level = 1,
    .columns = "stride_a stride_b stride_x stride_y stride_c batch_count",
    .shapes = [](const Problem&) { return Shapes{.c = vector(5)}; },
    .reference = construct_modified_rotation,
    .work = [](const Problem&) { return Work{}; },
    .adjust = [](Slot slot, int64_t, Value random) { return slot <= Slot::b ? Value(1 + std::abs(random)) : random; },
});

}  // namespace
}  // namespace rook::client

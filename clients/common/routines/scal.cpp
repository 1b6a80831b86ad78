#include "common/routine.hpp"

namespace rook::client {
namespace {

constexpr Routine scal(std::string_view family, std::string_view type_flags,
                       std::string_view combinations = {}) noexcept {
  return {
      .families = family,
      .level = 1,
      .type_flags = type_flags,
      .combinations = combinations,
      .columns = "N alpha incx stride_x batch_count",
      .shapes = [](const Problem& p) { return Shapes{.x = vector(p.n)}; },
      .reference = [](const Problem& p, Operands& v) { v.x = p.step.x > 0 ? p.alpha * v.x : v.x; },
      .work =
          [](const Problem& p) {
            const int complex_flops = p.types[0] == p.types[1] ? 6 : 2;
            return Work{product(p.complex() ? complex_flops : 1, p.n), product(2, p.n)};
          },
  };
}

const Registration typed(scal("scal", "x alpha"));
const Registration extended(scal("scal_ex", "alpha x", "h hhhhs shsss bbbbs sbsss s d c z scccc dzzzz"));

}  // namespace
}  // namespace rook::client

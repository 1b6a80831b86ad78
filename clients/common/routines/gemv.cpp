#include "common/routine.hpp"

namespace rook::client {
namespace {

int64_t x_length(const Problem& p) { return p.transposed() ? p.m : p.n; }
int64_t y_length(const Problem& p) { return p.transposed() ? p.n : p.m; }

const Registration gemv({
    .families = "gemv",
    .level = 2,
    .type_flags = "a - y - alpha",
    .columns = "transA M N alpha lda stride_a incx stride_x beta incy stride_y batch_count",
    .shapes =
        [](const Problem& p) {
          return Shapes{.a = matrix(p.m, p.n).read_if(p.alpha != 0.0),
                        .x = vector(x_length(p)).read_if(p.alpha != 0.0),
                        .y = vector(y_length(p)).read_if(p.beta != 0.0 || x_length(p) == 0)};
        },
    .reference =
        [](const Problem& p, Operands& v) {
          if (x_length(p) > 0) v.y = p.alpha * (op(p.trans_a, v.a) * v.x) + p.beta * v.y;
        },
    .work =
        [](const Problem& p) {
          return Work{product(p.complex() ? 8 : 2, p.m, p.n) + product(p.complex() ? 6 : 2, y_length(p)),
                      product(p.m, p.n) + product(2, x_length(p))};
        },
});

}  // namespace
}  // namespace rook::client

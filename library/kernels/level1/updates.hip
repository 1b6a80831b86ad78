#include "kernels/launch.hpp"
#include "kernels/level1/level1.hpp"

namespace rook {
namespace {

template <class T, class Factor> struct Scale {
  static constexpr int threads = 256;

  Size n;
  Scalar alpha;
  Operand x;
  Divisor blocks_per_member;

  ROOK_DEVICE void operator()(Size block) const {
    const auto [index, part] = blocks_per_member.divide(block);
    const Size i = part * threads + thread_index();
    const auto factor = alpha.get<Factor>(index);
    if (i >= n || factor == convert<Factor>(1.0F)) return;
    T& element = member<T>(x, index)[i * x.step];
    element = convert<T>(factor * convert<Arithmetic<T>>(element));
  }
};

}  // namespace

void scale(Queue& queue, Size n, const Scalar& alpha, const Operand& x, Size batch_count) {
  with_blas_type<Half, Bfloat16>(x.type, [&]<class T>(T) {
    const Size blocks = divide_up(n, 256);
    if (is_complex_type(alpha.type)) {
      launch(queue, blocks * batch_count, Scale<T, Arithmetic<T>>{n, alpha, x, Divisor(blocks)});
    } else {
      launch(queue, blocks * batch_count, Scale<T, Real<Arithmetic<T>>>{n, alpha, x, Divisor(blocks)});
    }
  });
}

}  // namespace rook

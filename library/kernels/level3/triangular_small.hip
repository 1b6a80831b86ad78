// Small triangles, with a thread for each vector. An upper triangle is read backwards, which makes it a lower one.
#include "kernels/common/access.hpp"
#include "kernels/level3/substitute.hpp"

namespace rook {
namespace {

template <class T> struct TriangularSmall : TriangularProblem {
  static constexpr int threads = 128;
  static constexpr KernelTraits traits{};
  static_assert(threads % thread_order == 0, "the columns of an inverse share a block");

  Task task;
  Divisor vectors;

  ROOK_DEVICE void operator()(Size block) const {
    const auto [number, vector] = vectors.divide(block * threads + thread_index());
    const Size index = lesser(number, batch_count - 1);
    const bool inverts = task == Task::invert;
    const Size top = inverts ? vector - vector % thread_order : 0;
    const int size = number == index && vector < count ? static_cast<int>(lesser<Size>(order - top, thread_order)) : 0;
    const Size start = is_upper() ? top + size - 1 : top, direction = is_upper() ? -1 : 1;
    const int first = inverts ? static_cast<int>((vector - start) * direction) : 0;
    const auto start_of = [&](const Operand& matrix) {
      return member<T>(matrix, index) + vector * vector_step(matrix) + start * entry_step(matrix);
    };

    Entries<T> entries{};
    if (const T factor = alpha.get<T>(); !(factor == T{})) {
      if (inverts) {
        repeat<thread_order>([&](int i) { entries[i] = i == first ? factor : T{}; });
      } else {
        entries = gather<thread_order>(start_of(b), direction * entry_step(b), size);
        if (!scaled) repeat<thread_order>([&](int i) { entries[i] = times(factor, entries[i]); });
      }
      const T* corner = member<const T>(a.matrix, index) + start * (a.matrix.step + 1);
      // The steps would otherwise wait for memory one after another. Many prefetches of one line would queue up.
      for (Size j = vector - top; j < size; j += count) prefetch(corner + j * direction * (a.matrix.step + 1));
      act(corner, direction, first, size, entries);
    }
    if (inverts) synchronize_block();  // the inverse may replace the triangle
    T* result = start_of(x);
    repeat<thread_order>([&](int i) {
      if (i >= first && i < size) result[i * direction * entry_step(x)] = entries[i];
    });
  }

  ROOK_DEVICE void act(const T* corner, Size direction, int first, int size, Entries<T>& entries) const {
    const Size row_step = direction * a.row_step(), column_step = direction * a.k_step();
    const auto element = [&](int i, int j) {
      return conjugate_if(a.conjugate, corner[i * row_step + j * column_step]);
    };
    const auto diagonal = [&](int j) { return diagonal_element(*this, corner, j * direction, true); };
    if (task != Task::multiply) {
      return substitute(entries, first, size, element, [&](int j) { return Pivot<T>::of(diagonal(j)); });
    }
    repeat<thread_order>([&](int done) {
      const int i = thread_order - 1 - done;
      if (i >= size) return;
      entries[i] = times(diagonal(i), entries[i]);
      repeat<thread_order>([&](int j) {
        if (j < i) entries[i] = multiply_add(element(i, j), entries[j], entries[i]);
      });
    });
  }
};

}  // namespace

void triangular_small(Queue& queue, const TriangularProblem& problem, Task task) {
  const Size vectors = round_up(problem.count, task == Task::invert ? thread_order : 1);
  queue.plan = {"triangle_in_threads"};
  with_blas_type(problem.x.type, [&]<class T>(T) {
    using Kernel = TriangularSmall<T>;
    launch(queue, divide_up(vectors * problem.batch_count, Kernel::threads), Kernel{problem, task, Divisor(vectors)});
  });
}

}  // namespace rook

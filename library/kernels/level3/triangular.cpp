// trmm, trsm and trtri: recursions that leave most of the work to the GEMM engine.
#include <algorithm>
#include <bit>

#include "kernels/level3/level3.hpp"

namespace rook {
namespace {

struct Range {
  Size first, size;
};

// The entries of `later` depend on those of `earlier`, and not the other way round.
struct Halves {
  Range earlier, later;
};

Halves halves_at(const TriangularProblem& p, Size cut) {
  const Range top{0, cut}, bottom{cut, p.order - cut};
  return p.is_upper() ? Halves{bottom, top} : Halves{top, bottom};
}

// Cuts near the middle, at a round number: that keeps tiles whole and aligned, and makes few different products.
Halves halves_of(const TriangularProblem& p) {
  const Size grain = std::max<Size>(thread_order, static_cast<Size>(std::bit_floor<std::uint64_t>(p.order)) / 4);
  return halves_at(p, (p.order + grain) / (2 * grain) * grain);
}

TriangularProblem part_of(TriangularProblem p, Range range) {
  p.a.matrix = p.a.matrix.shifted(range.first * (p.a.matrix.step + 1));
  p.b = p.b.shifted(range.first * p.entry_step(p.b));
  p.x = p.x.shifted(range.first * p.entry_step(p.x));
  p.order = range.size;
  return p;
}

// The rectangle of the triangle that joins its halves.
Factor link_of(const TriangularProblem& p, const Halves& halves) {
  const Size offset = halves.later.first * p.a.row_step() + halves.earlier.first * p.a.k_step();
  return {p.a.matrix.shifted(offset), p.a.k_major, p.a.conjugate};
}

// p.x = alpha a v + beta c, for vectors v of `depth` entries.
void apply(Queue& queue, const TriangularProblem& p, const Scalar& alpha, const Factor& a, const Operand& v, Size depth,
           const Scalar& beta, const Operand& c) {
  gemm(queue, p.left ? Product{{p.order, p.count, depth, p.batch_count}, alpha, a, p.vectors(v), beta, c, p.x}
                     : Product{{p.count, p.order, depth, p.batch_count}, alpha, p.vectors(v), a, beta, c, p.x});
}

GeamProblem copy_of(const TriangularProblem& p, const Scalar& factor, const Operand& target) {
  const Size m = p.left ? p.order : p.count, n = p.left ? p.count : p.order;
  return {m, n, p.batch_count, factor, Strided::of(p.b), Scalar::of(0), Strided::of(p.b), target};
}

void multiply_from(Queue& queue, const TriangularProblem& p, const Operand& source) {
  apply(queue, p, p.alpha, p.a, source, p.order, Scalar::of(0), p.x);
}

// False if the copy would take more than half of the workspace: the engine needs some too.
bool multiply_from_copy(Queue& queue, const TriangularProblem& p) {
  GeamProblem copy = copy_of(p, p.alpha.gating(1), {.type = p.b.type});
  const Size bytes = bytes_of(p.b.type);
  copy.c.step = round_up(copy.m, 16 / bytes);
  if (copy.c.step > queue.room() / 2 / bytes / copy.n / p.batch_count) return false;
  copy.c.stride = copy.c.step * copy.n;
  const Queue::Lease workspace(queue, copy.c.stride * p.batch_count * bytes);
  if (workspace.data == nullptr) return false;
  copy.c.data = workspace.data;
  geam(queue, copy);
  multiply_from(queue, p, copy.c);
  return true;
}

// A thread waits for each column of the triangle in turn, which only many other threads can hide. On the left side its
// loads do not coalesce either.
bool suits_threads(const Chip& chip, const TriangularProblem& p) {
  const bool has_many = divide_up(p.count, block_vectors) * p.batch_count >
                        Size{chip.target->tuning.trsm_thread_blocks} * chip.multiprocessors;
  return has_many && p.order <= (p.left && p.count >= block_vectors ? thread_order / 2 : thread_order);
}

// One launch is best while the chain of its steps, and not their arithmetic, sets its time. On an H200, strsm of order
// 4096 took 12% longer with leaves of 256 than of 512, and dtrsm of order 2000 took 14% longer with leaves of 256.
bool suits_one_launch(const Chip& chip, const TriangularProblem& p) {
  const Tuning& tuning = chip.target->tuning;
  const Size entries = Size{tuning.trsm_leaf_entries} * chip.multiprocessors;
  const Size leaf = std::max<Size>(tuning.trsm_least_leaf, entries / round_up(p.count, block_vectors) / p.batch_count);
  return p.order <= (is_complex_type(p.x.type) ? leaf / 2 : leaf);
}

// `whole` is a batch of triangles of two parts, the first of order `cut`. Finds the rectangles of their inverses.
void invert_link(Queue& queue, TriangularProblem whole, Size cut) {
  const auto [earlier, later] = halves_at(whole, cut);
  const auto link = [&, row = later.first, column = earlier.first](const Operand& matrix) {
    return matrix.shifted(row + column * matrix.step);
  };
  TriangularProblem from_right = part_of(whole, earlier), from_left = part_of(whole, later);
  from_right.left = false;
  from_right.a =
      Factor::right(from_right.a.matrix, rocblas_operation_none).with(whole.a.structure, whole.a.stored.fill);
  from_right.count = later.size;
  from_right.alpha = Scalar::of(-1);
  from_right.b = link(whole.a.matrix);
  from_right.x = from_left.b = from_left.x = link(whole.x);
  from_left.count = earlier.size;
  trsm(queue, from_right);
  trsm(queue, from_left);
}

// Does that for each pair of diagonal blocks of one order. The pairs of a single matrix make a batch.
void invert_links(Queue& queue, const TriangularProblem& whole, Size size) {
  for (Size first = 0; first + size < whole.order;) {
    TriangularProblem pairs = part_of(whole, {first, std::min(2 * size, whole.order - first)});
    pairs.x = pairs.x.shifted(first * pairs.x.step);
    const Size count = whole.batch_count == 1 && !whole.x.indirect ? (whole.order - first) / pairs.order : 1;
    if (count > 1) {
      pairs.batch_count = count;
      for (Operand* matrix : {&pairs.a.matrix, &pairs.x}) matrix->stride = pairs.order * (matrix->step + 1);
    }
    invert_link(queue, pairs, size);
    if (queue.sizing()) return;
    first += count * pairs.order;
  }
}

}  // namespace

TriangularProblem TriangularProblem::of(rocblas_side side, rocblas_fill fill, rocblas_operation op,
                                        rocblas_diagonal diag, Size m, Size n, Size batch_count, const Scalar& alpha,
                                        const Operand& a, const Operand& b, const Operand& x) {
  const bool left = side == rocblas_side_left;
  const Structure structure = diag == rocblas_diagonal_unit ? Structure::unit_triangular : Structure::triangular;
  const Factor factor = (left ? Factor::left(a, op) : Factor::right(a, op)).with(structure, fill);
  return {factor, left, left ? m : n, left ? n : m, batch_count, alpha, b, x};
}

void trmm(Queue& queue, const TriangularProblem& p) {
  if (p.alpha.is(0)) return geam(queue, copy_of(p, p.alpha, p.x));
  const bool may_be_in_place = p.b.data == p.x.data || p.x.indirect;  // two arrays can hold the same pointers
  if (!may_be_in_place) return multiply_from(queue, p, p.b);
  if (p.order <= thread_order) return triangular_small(queue, p, Task::multiply);
  if (multiply_from_copy(queue, p)) return;

  const Halves halves = halves_of(p);
  const TriangularProblem earlier = part_of(p, halves.earlier), later = part_of(p, halves.later);
  trmm(queue, later);
  apply(queue, later, p.alpha, link_of(p, halves), earlier.b, earlier.order, Scalar::of(1), later.x);
  if (!queue.sizing()) trmm(queue, earlier);
  queue.plan = {"multiply_in_halves"};
}

void trsm(Queue& queue, const TriangularProblem& p) {
  if (p.alpha.is(0)) return geam(queue, copy_of(p, p.alpha, p.x));
  if (suits_threads(queue.chip, p)) return triangular_small(queue, p, Task::solve);
  if (suits_one_launch(queue.chip, p)) return queue.chip.target->trsm_block(queue, p);

  const Halves halves = halves_of(p);
  const TriangularProblem earlier = part_of(p, halves.earlier);
  TriangularProblem later = part_of(p, halves.later);
  trsm(queue, earlier);
  apply(queue, later, p.alpha.gating(-1), link_of(p, halves), earlier.x, earlier.order,
        p.scaled ? Scalar::of(1) : p.alpha, later.b);
  later.b = later.x;
  later.scaled = true;
  if (!queue.sizing()) trsm(queue, later);
  queue.plan = {"solve_in_halves"};
}

// trsv's chain of steps is the faster one, but it reads the triangle again for each column.
void trsm_from_left(Queue& queue, const TriangularProblem& p, const TriangularSystem& first_column) {
  const Tuning& tuning = queue.chip.target->tuning;
  const bool has_few = p.order >= tuning.trsv_least_order && p.count <= tuning.trsv_most_columns &&
                       p.order * p.count <= tuning.trsv_most_entries;
  if (p.count > 1 && !(has_few && p.batch_count == 1 && !p.x.indirect)) return trsm(queue, p);
  TriangularSystem columns = first_column;
  if (p.count > 1) {
    columns.a.data.stride = 0;
    columns.x.stride = p.x.step;
    columns.batch_count = p.count;
  }
  solve_triangular(queue, columns, p.alpha);
}

// From the largest blocks down, so that each solve finds its triangle not yet replaced.
void trtri(Queue& queue, rocblas_fill fill, rocblas_diagonal diag, Size order, Size batch_count, const Operand& a,
           const Operand& inverse) {
  const auto whole = TriangularProblem::of(rocblas_side_left, fill, rocblas_operation_none, diag, order, order,
                                           batch_count, Scalar::of(1), a, inverse, inverse);
  for (auto size = static_cast<Size>(std::bit_floor<std::uint64_t>(order - 1)); size >= thread_order; size /= 2) {
    invert_links(queue, whole, size);
  }
  triangular_small(queue, whole, Task::invert);
}

}  // namespace rook

// Chooses between strips and tiles, and cuts a product down to the memory that there is.
#include "kernels/common/counters.hpp"
#include "kernels/level1/level1.hpp"
#include "kernels/level2/terms.hpp"

namespace rook {
namespace {

struct Memory {
  std::byte* data;
  Size bytes;
};

// How a triangle is multiplied, and what each member of the batch needs for that.
struct TrianglePlan {
  bool tiled;
  StripPlan strips;
  TilePlan tiles;
  Size bytes, counters;
};

void multiply_directly(Queue& queue, const Terms& terms) {
  multiply_in_strips(queue, terms, StripPlan::of(terms, queue.chip));
}

TrianglePlan choose(const Terms& terms, const Chip& chip) {
  const StripPlan strips = StripPlan::of(terms, chip);
  const TilePlan tiles = TilePlan::of(terms);
  const int bytes = bytes_of(terms.a.data.type);
  const bool fills_tiles = terms.a.region.width() + 1 >= 2 * TilePlan::side;
  // Tiles work in place without the launch that copies x, which makes them pay sooner.
  const Tuning& tuning = chip.target->tuning;
  const Size enough = chip.multiprocessors *
                      (terms.in_place() ? tuning.triangular_tiles_percent : tuning.symmetric_tiles_percent) / 100;
  const bool fills_chip = tiles.tiles.count >= divide_up(enough, terms.batch_count);
  if (fills_tiles && fills_chip) return {true, strips, tiles, tiles.partials() * bytes, tiles.tiles.segments};
  return {false, strips, tiles, terms.in_place() && strips.strips > 1 ? terms.outputs() * bytes : 0, 1};
}

// Strips that overwrite x read a copy of it.
void multiply_from_copy(Queue& queue, Terms terms, const StripPlan& plan, std::byte* memory) {
  const Size n = terms.outputs();
  const Operand original = terms.x.skipping(terms.first_member), kept = operand(memory, terms.x.type, 1, n, false);
  // The level 1 launcher wants the lowest address.
  copy(queue, {n, terms.batch_count, original.shifted(lesser<Size>(0, (n - 1) * original.step)), kept});
  terms.x = kept.shifted(-terms.first_member * n);
  multiply_in_strips(queue, terms, plan);
}

Terms part_of(Terms terms, Size i, Size j, Size m, Size n) {
  terms.a = terms.a.part(i, j, m, n);
  terms.x = terms.x.shifted((terms.plain ? j : i) * terms.x.step);
  terms.y = terms.y.shifted((terms.plain ? i : j) * terms.y.step);
  return terms;
}

// Adds one term of the rectangle that lies between a triangle's halves, once its part of y has been multiplied by beta.
void add_rectangle(Queue& queue, Terms terms, Size middle, bool transposed) {
  const Region<Size> whole = terms.a.region;
  const Size before = lesser(middle, whole.width()), after = lesser(whole.n - middle, whole.width());
  if (before == 0 || !(transposed ? terms.transposed : terms.plain)) return;
  terms.plain = !transposed;
  terms.transposed = transposed;
  terms.diagonal = false;
  terms.beta = Scalar::of(1);
  multiply_directly(queue, whole.upper() ? part_of(terms, middle - before, middle, before, after)
                                         : part_of(terms, middle, middle - before, after, before));
}

void multiply_within(Queue& queue, const Terms& terms, Memory memory);

// In place, the half that the rectangle reads must be the last to change.
void multiply_halves(Queue& queue, const Terms& terms, Memory memory) {
  const Size n = terms.outputs(), middle = round_up(n / 2, TilePlan::side);
  const Terms halves[] = {part_of(terms, 0, 0, middle, middle), part_of(terms, middle, middle, n - middle, n - middle)};
  const bool transposed_first = !terms.plain;
  const int first = terms.a.region.upper() == transposed_first ? 1 : 0;
  multiply_within(queue, halves[first], memory);
  add_rectangle(queue, terms, middle, transposed_first);
  multiply_within(queue, halves[1 - first], memory);
  add_rectangle(queue, terms, middle, !transposed_first);
}

void multiply_within(Queue& queue, const Terms& terms, Memory memory) {
  const TrianglePlan plan = choose(terms, queue.chip);
  if (plan.bytes == 0) return multiply_in_strips(queue, terms, plan.strips);
  const Size at_once = lesser(memory.bytes / plan.bytes, Counters::capacity<Arrivals> / plan.counters);
  if (at_once == 0) return multiply_halves(queue, terms, memory);
  for (Terms some = terms; some.first_member < terms.batch_count; some.first_member += at_once) {
    some.batch_count = lesser(at_once, terms.batch_count - some.first_member);
    if (plan.tiled) {
      multiply_in_tiles(queue, some, plan.tiles, memory.data);
    } else {
      multiply_from_copy(queue, some, plan.strips, memory.data);
    }
  }
}

void multiply_triangle(Queue& queue, Terms terms) {
  terms.a.region = terms.a.region.without_diagonal();
  const TrianglePlan plan = choose(terms, queue.chip);
  queue.plan = {plan.tiled ? "product_in_tiles" : "product_in_strips"};
  if (plan.bytes == 0) return multiply_in_strips(queue, terms, plan.strips);

  const Size room = queue.room();
  const Size wanted = terms.batch_count > room / plan.bytes ? room : terms.batch_count * plan.bytes;
  const Queue::Lease lease(queue, wanted > Scratch::partial_bytes ? wanted : 0);
  if (queue.sizing()) return;
  const bool leased = wanted > Scratch::partial_bytes && lease.data != nullptr;
  multiply_within(queue, terms,
                  leased ? Memory{lease.data, wanted} : Memory{queue.scratch()->partials, Scratch::partial_bytes});
}

Terms terms_of(rocblas_operation op, const ViewProduct& product, bool diagonal) {
  const bool plain = op == rocblas_operation_none;
  return {product, plain, !plain, diagonal, op == rocblas_operation_conjugate_transpose};
}

}  // namespace

void multiply_general(Queue& queue, rocblas_operation op, const ViewProduct& product) {
  queue.plan = {"product_in_strips"};
  multiply_directly(queue, terms_of(op, product, false));
}

void multiply_symmetric(Queue& queue, const ViewProduct& product) {
  Terms terms = terms_of(rocblas_operation_none, product, true);
  terms.transposed = true;
  terms.conjugate = product.a.diagonal == Shape::Diagonal::real;
  multiply_triangle(queue, terms);
}

void multiply_triangular(Queue& queue, const TriangularSystem& system) {
  const ViewProduct product{system.a, Scalar::of(1), system.x, Scalar::of(0), system.x, system.batch_count};
  multiply_triangle(queue, terms_of(system.op, product, true));
}

}  // namespace rook

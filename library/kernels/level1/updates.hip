// The map skeleton, and the routines that change each element, or pair of elements, on its own.
#include "kernels/level1/tiles.hpp"

namespace rook {
namespace {

// What an operation does with a vector.
struct Access {
  bool read, written;
};
constexpr Access unused{false, false}, source{true, false}, target{false, true}, changed{true, true};

// An Operation has `Access x, y`, and `operator()(member, apply)`. That reads the member's scalars, and unless they
// leave the vectors as they are, passes `apply` the function that changes one pair of elements.
template <class T, class Operation> struct Map {
  static constexpr bool has_y = Operation::y.written;
  static constexpr int length = (branches_around_loads ? 4
                                 : has_y               ? 1
                                                       : 2) *
                                per_wide<T>;  // on Hopper, light threads do best
  static constexpr int threads = Tiles<T, length>::threads;
  static constexpr KernelTraits traits{.occupancy = sizeof(T) == 2 ? 5 : 8, .prefetches_early = true};

  Operation operation;
  Tiles<T, length> tiles;
  Divisor tile_count;
  EarlyPrefetch early;
  bool outgrows_cache;

  ROOK_DEVICE void prefetch_early(Size block) const {
    if (block >= early.blocks) return;
    const auto [batch_tile, tile] = tile_count.divide(block);
    tiles.prefetch(tiles.vectors.x, batch_tile, tile);
    if constexpr (Operation::y.read) tiles.prefetch(tiles.vectors.y, batch_tile, tile);
  }

  ROOK_DEVICE void operator()(Size block) const {
    const Divisor::Result place = tile_count.divide(block);
    const Vectors& vectors = tiles.vectors;
    const Size index = tiles.member_in(place.quotient);
    if (index >= vectors.batch_count) return;
    operation(index, [&](auto change) {
      T* x = member<T>(vectors.x, index);
      T* y = has_y ? member<T>(vectors.y, index) : x;
      tiles.share(place.remainder, x, y).with_known_count(outgrows_cache, [&](const auto& share, auto access) {
        Vec<T, length> xs = share.load(x, vectors.x.step, access), ys{};
        if constexpr (Operation::y.read) ys = share.load(y, vectors.y.step, access);
        keep_order();
        launch_dependents();
        repeat<length>([&](int i) { change(xs[i], ys[i]); });
        if constexpr (Operation::x.written) share.store(x, vectors.x.step, xs, access);
        if constexpr (has_y) share.store(y, vectors.y.step, ys, access);
      });
    });
  }
};

template <class T, class Operation>
void map(Queue& queue, const Vectors& vectors, const Operation& operation, bool surely_reads = true) {
  using Kernel = Map<T, Operation>;
  const Tiles<T, Kernel::length> tiles(vectors);
  queue.plan = {"map"};
  const Size blocks = tiles.batch_tiles() * tiles.count();
  const bool prefetches = surely_reads && tiles.foreseeable();
  const EarlyPrefetch early =
      prefetches ? EarlyPrefetch::of(queue.chip, blocks, 2 * sizeof(Wide) * Kernel::threads) : EarlyPrefetch{};
  launch(
      queue, blocks,
      Kernel{operation, tiles, Divisor(tiles.count()), early, tiles.outgrow_cache(queue.chip, Kernel::has_y ? 2 : 1)});
}

struct Copy {
  static constexpr Access x = source, y = target;

  ROOK_DEVICE void operator()(Size, auto apply) const {
    apply([](auto& x, auto& y) { y = x; });
  }
};

struct Swap {
  static constexpr Access x = changed, y = changed;

  ROOK_DEVICE void operator()(Size, auto apply) const {
    apply([](auto& x, auto& y) {
      const auto kept = x;
      x = y;
      y = kept;
    });
  }
};

// A real factor must not be taken as complex: its zero imaginary part would turn Inf into NaN.
template <class Number> ROOK_DEVICE Number times_scalar(const Scalar& scalar, Number factor, Number value) {
  return is_complex<Number> && is_complex_type(scalar.type) ? factor * value : real_part(factor) * value;
}

template <class T> struct Scale {
  using Number = Arithmetic<T>;
  static constexpr Access x = changed, y = unused;
  Scalar alpha;

  ROOK_DEVICE void operator()(Size index, auto apply) const {
    const auto factor = alpha.get<Number>(index);
    if (factor == convert<Number>(1.0F)) return;
    apply([&](T& x, T&) { x = convert<T>(times_scalar(alpha, factor, convert<Number>(x))); });
  }
};

template <class T> struct Axpy {
  using Number = Arithmetic<T>;
  static constexpr Access x = source, y = changed;
  Scalar alpha;

  ROOK_DEVICE void operator()(Size index, auto apply) const {
    const auto factor = alpha.get<Number>(index);
    if (factor == Number{}) return;
    apply([&](T& x, T& y) { y = convert<T>(multiply_add(factor, convert<Number>(x), convert<Number>(y))); });
  }
};

template <class T> struct Rotate {
  using Number = Arithmetic<T>;
  static constexpr Access x = changed, y = changed;
  Scalar c, s;

  ROOK_DEVICE void operator()(Size, auto apply) const {
    const auto cosine = c.get<Real<Number>>();
    const auto sine = s.get<Number>();
    apply([&](T& x, T& y) {
      const auto old_x = convert<Number>(x), old_y = convert<Number>(y);
      x = convert<T>(cosine * old_x + times_scalar(s, sine, old_y));
      y = convert<T>(cosine * old_y - times_scalar(s, conjugate_if(true, sine), old_x));
    });
  }
};

template <class T> struct RotateModified {
  static constexpr Access x = changed, y = changed;
  Operand param;  // without data if the host has read it into `known`
  struct Param {
    T flag, h11, h21, h12, h22;
  } known;

  ROOK_DEVICE void operator()(Size index, auto apply) const {
    const auto stored = [&](int i) { return materialized(member<T>(param, index)[i]); };  // or the loads are flat
    Param h = param.data == nullptr ? known : Param{stored(0), stored(1), stored(2), stored(3), stored(4)};
    if (h.flag == -2) return;
    if (h.flag == 0) {
      h.h11 = h.h22 = 1;
    } else if (!(h.flag < 0)) {
      h.h12 = 1;
      h.h21 = -1;
    }
    apply([&](T& x, T& y) {
      const T old_x = x;
      x = h.h11 * old_x + h.h12 * y;
      y = h.h21 * old_x + h.h22 * y;
    });
  }
};

}  // namespace

void copy(Queue& queue, const Vectors& vectors) {
  with_blas_type<Half>(vectors.x.type, [&]<class T>(T) { map<T>(queue, vectors, Copy{}); });
}

void swap(Queue& queue, const Vectors& vectors) {
  with_blas_type(vectors.x.type, [&]<class T>(T) { map<T>(queue, vectors, Swap{}); });
}

void scal(Queue& queue, const Vectors& vectors, const Scalar& alpha) {
  with_blas_type<Half, Bfloat16>(
      vectors.x.type, [&]<class T>(T) { map<T>(queue, vectors, Scale<T>{alpha}, alpha.pointer == nullptr); });
}

void axpy(Queue& queue, const Vectors& vectors, const Scalar& alpha) {
  with_blas_type<Half, Bfloat16>(vectors.x.type,
                                 [&]<class T>(T) { map<T>(queue, vectors, Axpy<T>{alpha}, alpha.is_nonzero()); });
}

void rot(Queue& queue, const Vectors& vectors, const Scalar& c, const Scalar& s) {
  with_blas_type<Half, Bfloat16>(vectors.x.type, [&]<class T>(T) { map<T>(queue, vectors, Rotate<T>{c, s}); });
}

void rotm(Queue& queue, const Vectors& vectors, const Operand& param) {
  with_type<float, double>(vectors.x.type, [&]<class T>(T) {
    using Operation = RotateModified<T>;
    const auto* on_host = static_cast<const Operation::Param*>(param.data);
    map<T>(queue, vectors, queue.host_pointers ? Operation{{}, *on_host} : Operation{param, {}});
  });
}

}  // namespace rook

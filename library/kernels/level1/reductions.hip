// dot, asum, nrm2, iamax and iamin.
#include "kernels/level1/reduce.hpp"

namespace rook {
namespace {

template <class T, class Result = T> struct Dot {
  using Element = T;
  using Partial = Arithmetic<Result>;
  static constexpr bool has_y = true;
  bool conjugate_x;

  template <int N> ROOK_DEVICE void add(Partial& sum, const Vec<T, N>& xs, const Vec<T, N>& ys, Share<T, N>) const {
    repeat<N>([&](int i) {
      sum = multiply_add(conjugate_if(conjugate_x, convert<Partial>(xs[i])), convert<Partial>(ys[i]), sum);
    });
  }

  ROOK_DEVICE void finish(Partial sum, auto put) const { put(convert<Result>(sum)); }
};

// As BLAS measures a complex number.
template <class T> ROOK_DEVICE Real<T> magnitude(T x) {
  if constexpr (is_complex<T>) {
    return std::abs(x.re) + std::abs(x.im);
  } else {
    return std::abs(x);
  }
}

template <class T> struct Magnitudes {
  using Element = T;
  using Partial = Real<T>;
  static constexpr bool has_y = false;

  template <int N> ROOK_DEVICE void add(Partial& sum, const Vec<T, N>& xs, const Vec<T, N>&, Share<T, N>) const {
    repeat<N>([&](int i) { sum += magnitude(xs[i]); });
  }

  ROOK_DEVICE void finish(Partial sum, auto put) const { put(sum); }
};

// The square of any narrower type fits in a double.
ROOK_DEVICE void add_square(double& sum, double x) { sum = std::fma(x, x, sum); }
ROOK_DEVICE double root(double sum) { return std::sqrt(sum); }

// The squares of doubles go into three sums by size, of which the outer two are scaled (J. L. Blue, ACM TOMS 4, 1978).
constexpr double small_below = 0x1p-511, small_scale = 0x1p537, big_above = 0x1p486, big_scale = 0x1p-538;
struct ScaledSquares {
  double small, middle, big;
};

ROOK_DEVICE ScaledSquares merged(ScaledSquares a, ScaledSquares b) {
  return {a.small + b.small, a.middle + b.middle, a.big + b.big};
}

ROOK_DEVICE void add_square(ScaledSquares& sums, double x) {
  const bool is_big = std::abs(x) > big_above, is_small = std::abs(x) < small_below;
  if (is_big) add_square(sums.big, x * big_scale);
  if (is_small) add_square(sums.small, x * small_scale);
  if (!is_big && !is_small) add_square(sums.middle, x);
}

ROOK_DEVICE double root(const ScaledSquares& sums) {
  if (sums.big != 0) return root(sums.big + sums.middle * big_scale * big_scale) / big_scale;
  return sums.small == 0 ? root(sums.middle) : std::hypot(root(sums.middle), root(sums.small) / small_scale);
}

template <class T> struct Norm {
  using Element = T;
  using Partial = std::conditional_t<std::is_same_v<Real<T>, double>, ScaledSquares, double>;
  static constexpr bool has_y = false;

  template <int N> ROOK_DEVICE void add(Partial& sums, const Vec<T, N>& xs, const Vec<T, N>&, Share<T, N>) const {
    repeat<N>([&](int i) {
      add_square(sums, convert<double>(real_part(xs[i])));
      if constexpr (is_complex<T>) add_square(sums, xs[i].im);
    });
  }

  ROOK_DEVICE void finish(const Partial& sums, auto put) const { put(convert<Real<T>>(root(sums))); }
};

// The highest rank wins, and the lowest index among equals. Rank zero is no element.
template <class Rank> struct RankedIndex {
  Rank rank;
  Size index;

  ROOK_DEVICE friend RankedIndex merged(RankedIndex a, RankedIndex b) {
    return b.rank > a.rank || (b.rank == a.rank && b.index < a.index) ? b : a;
  }
};

template <class T> struct Extreme {
  using Element = T;
  using Rank = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  using Partial = RankedIndex<Rank>;
  static constexpr bool has_y = false;
  bool least, wide_index;

  // Magnitudes are ordered as their bits are. NaN outranks them all.
  ROOK_DEVICE Rank rank_of(Real<T> size) const {
    constexpr Rank highest = ~Rank{0};
    return size != size ? highest : bits_as<Rank>(size) ^ (least ? highest >> 1 : ~(highest >> 1));
  }

  template <int N> ROOK_DEVICE void add(Partial& best, const Vec<T, N>& xs, const Vec<T, N>&, Share<T, N> share) const {
    int winner = -1;
    repeat<N>([&](int i) {
      if (const Rank rank = rank_of(magnitude(xs[i])); i < share.count && rank > best.rank) {
        best.rank = rank;
        winner = i;
      }
    });
    if (winner >= 0) best.index = share.index(winner);
  }

  ROOK_DEVICE void finish(Partial best, auto put) const {
    if (wide_index) return put(best.index + 1);
    put(static_cast<std::int32_t>(best.index + 1));
  }
};

// `reduction_for(T{})` gives the reduction for vectors of T.
template <class... Others> void reduce(Queue& queue, const Vectors& all, const Results& results, auto reduction_for) {
  deliver(queue, all, results, [&](Destination destination, const Vectors& some) {
    with_blas_type<Others...>(some.x.type,
                              [&](auto t) { reduce_to(destination, queue, some, all.batch_count, reduction_for(t)); });
  });
}

}  // namespace

void dot(Queue& queue, const Vectors& vectors, bool conjugate_x, const Results& results) {
  if (vectors.x.type == types::f32 && results.type == types::f64) {
    return deliver(queue, vectors, results, [&](Destination destination, const Vectors& some) {
      reduce_to(destination, queue, some, vectors.batch_count, Dot<float, double>{});
    });
  }
  reduce<Half, Bfloat16>(queue, vectors, results, [&]<class T>(T) { return Dot<T>{conjugate_x}; });
}

void asum(Queue& queue, const Vectors& vectors, const Results& results) {
  reduce(queue, vectors, results, []<class T>(T) { return Magnitudes<T>{}; });
}

void nrm2(Queue& queue, const Vectors& vectors, const Results& results) {
  reduce<Half, Bfloat16>(queue, vectors, results, []<class T>(T) { return Norm<T>{}; });
}

void find_extreme(Queue& queue, const Vectors& vectors, bool least, const Results& results) {
  reduce(queue, vectors, results, [&]<class T>(T) { return Extreme<T>{least, results.bytes == sizeof(Size)}; });
}

}  // namespace rook

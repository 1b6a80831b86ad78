// rotg and rotmg. Both compute in double precision, on values scaled so that nothing overflows on the way.
// They use only operations that IEEE 754 rounds, and no sum that a compiler could fuse, so the CPU gets a GPU's bits.
#include "kernels/common/launch.hpp"
#include "kernels/level1/level1.hpp"

namespace rook {
namespace {

using Z = Complex<double>;

ROOK_ANYWHERE double larger_part(Z z) { return std::fmax(std::abs(z.re), std::abs(z.im)); }
ROOK_ANYWHERE Z over(Z z, double divisor) { return {z.re / divisor, z.im / divisor}; }
ROOK_ANYWHERE double length_of(double x, double y) { return std::sqrt(multiply_add(x, x, y * y)); }

ROOK_ANYWHERE double modulus(Z z) {
  const double scale = z == Z{} ? 1 : larger_part(z);
  return scale * length_of(z.re / scale, z.im / scale);
}

template <class T> ROOK_ANYWHERE void construct_one(T& a, T& b, T& c, T& s) {
  if (a == 0 || b == 0) {
    const bool swaps = b != 0;
    if (swaps) a = b;
    c = swaps ? 0 : 1;
    b = s = swaps ? 1 : 0;
    return;
  }
  const bool a_leads = std::abs(a) > std::abs(b);
  const double leader = a_leads ? a : b, x = a / leader, y = b / leader, length = length_of(x, y);
  c = static_cast<T>(x / length);
  s = static_cast<T>(y / length);
  a = static_cast<T>(leader * length);
  b = a_leads ? s : c != 0 ? static_cast<T>(length / x) : 1;
}

template <class R> ROOK_ANYWHERE void construct_one(Complex<R>& a, Complex<R>& b, R& c, Complex<R>& s) {
  const Z f = convert<Z>(a), g = convert<Z>(b);
  if (f == Z{} || g == Z{}) {
    const bool swaps = f == Z{};
    if (swaps) a = b;
    c = swaps ? 0 : 1;
    s = {1 - c, 0};
    return;
  }
  const Z direction = over(f, larger_part(f)), phase = over(direction, modulus(direction));
  const double scale = std::fmax(larger_part(f), larger_part(g));
  const double x = modulus(over(f, scale)), length = length_of(x, modulus(over(g, scale)));
  c = static_cast<R>(x / length);
  s = convert<Complex<R>>(multiply_add(phase, conjugate_if(true, over(over(g, scale), length)), Z{}));
  a = convert<Complex<R>>(scale * (length * phase));
}

template <class T> ROOK_ANYWHERE void construct_one(const Givens& all, Size i) {
  construct_one(*member<T>(all.a, i), *member<T>(all.b, i), *member<Real<T>>(all.c, i), *member<T>(all.s, i));
}

// A number whose exponent has no bounds, for products that neither overflow nor underflow.
struct Unbounded {
  double fraction;
  int exponent;

  ROOK_ANYWHERE static Unbounded of(double value) {
    Unbounded number{};
    number.fraction = std::frexp(value, &number.exponent);
    return number;
  }

  ROOK_ANYWHERE Unbounded operator*(Unbounded b) const { return {fraction * b.fraction, exponent + b.exponent}; }
  ROOK_ANYWHERE Unbounded operator/(Unbounded b) const { return {fraction / b.fraction, exponent - b.exponent}; }
  ROOK_ANYWHERE double times(double factor) const { return std::ldexp(fraction * factor, exponent); }
};

// Brings a weight between 4096^-2 and 4096^2, and gives the factor by which its row of H makes up for that.
ROOK_ANYWHERE double rescale(double& weight) {
  constexpr double gamma = 4096;
  double factor = 1;
  if (weight == 0 || !std::isfinite(weight)) return factor;
  while (std::abs(weight) <= 1 / (gamma * gamma)) {
    weight *= gamma * gamma;
    factor /= gamma;
  }
  while (std::abs(weight) >= gamma * gamma) {
    weight /= gamma * gamma;
    factor *= gamma;
  }
  return factor;
}

template <class T> ROOK_ANYWHERE void construct_one(const ModifiedGivens& all, Size i) {
  T &d1 = *member<T>(all.d1, i), &d2 = *member<T>(all.d2, i), &x1 = *member<T>(all.x1, i);
  T* param = member<T>(all.param, i);
  const double y1 = *member<T>(all.y1, i);

  const auto x = Unbounded::of(x1), y = Unbounded::of(y1), p1 = Unbounded::of(d1) * x, p2 = Unbounded::of(d2) * y;
  if (!(d1 < 0) && p2.fraction == 0) {
    param[0] = -2;
    return;
  }

  const bool x_leads = std::abs((p1 * x / (p2 * y)).times(1)) > 1;
  const Unbounded one{1, 0}, h11 = x_leads ? one : p1 / p2, h12 = x_leads ? p2 / p1 : one;
  const Unbounded minus_h21 = x_leads ? y / x : one, h22 = x_leads ? one : x / y;
  const double determinant = (h11 * h22).times(1) + (h12 * minus_h21).times(1);
  if (d1 < 0 || (x_leads ? determinant <= 0 : d2 < 0)) {  // no such rotation exists
    param[0] = -1;
    param[1] = param[2] = param[3] = param[4] = d1 = d2 = x1 = 0;
    return;
  }

  double first = (x_leads ? d1 : d2) / determinant, second = (x_leads ? d2 : d1) / determinant;
  const double upper = rescale(first), lower = rescale(second);
  const bool full = upper != 1 || lower != 1;
  x1 = static_cast<T>((x_leads ? x1 : y1) * upper * determinant);
  d1 = static_cast<T>(first);
  d2 = static_cast<T>(second);
  param[0] = full ? -1 : x_leads ? 0 : 1;
  if (full || !x_leads) {
    param[1] = static_cast<T>(h11.times(upper));
    param[4] = static_cast<T>(h22.times(lower));
  }
  if (full || x_leads) {
    param[2] = static_cast<T>(minus_h21.times(-lower));
    param[3] = static_cast<T>(h12.times(upper));
  }
}

template <class T, class Rotations> struct Construct {
  static constexpr int threads = 128;
  static constexpr KernelTraits traits{};
  Rotations rotations;
  Size count;

  ROOK_DEVICE void operator()(Size block) const {
    if (const Size i = block * threads + thread_index(); i < count) construct_one<T>(rotations, i);
  }
};

template <class T, class Rotations> void construct_all(Queue& queue, const Rotations& rotations, Size count) {
  using Kernel = Construct<T, Rotations>;
  queue.plan = {queue.host_pointers ? "on_host" : "thread_each"};
  if (!queue.host_pointers) return launch(queue, divide_up(count, Kernel::threads), Kernel{rotations, count});
  for (Size i = 0; i < count; ++i) construct_one<T>(rotations, i);
}

}  // namespace

void rotg(Queue& queue, const Givens& rotations, Size batch_count) {
  with_blas_type(rotations.a.type, [&]<class T>(T) { construct_all<T>(queue, rotations, batch_count); });
}

void rotmg(Queue& queue, const ModifiedGivens& rotations, Size batch_count) {
  with_type<float, double>(rotations.d1.type, [&]<class T>(T) { construct_all<T>(queue, rotations, batch_count); });
}

}  // namespace rook

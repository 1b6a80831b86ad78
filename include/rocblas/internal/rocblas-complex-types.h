/* Complex numbers: HIP's on request, a class for HIP compilers, and plain structs otherwise. All share one layout. */
#ifndef ROCBLAS_COMPLEX_TYPES_H
#define ROCBLAS_COMPLEX_TYPES_H

#if defined(ROCM_MATHLIBS_API_USE_HIP_COMPLEX)

#include <hip/hip_complex.h>

typedef hipFloatComplex rocblas_float_complex;
typedef hipDoubleComplex rocblas_double_complex;

#elif defined(__cplusplus) && __cplusplus >= 201402L && (defined(__HIPCC__) || defined(__HCC__))

#include <hip/hip_runtime.h>

#include <cmath>
#include <complex>
#include <ostream>
#include <type_traits>

template <class T> class rocblas_complex_num {
  using Z = rocblas_complex_num;
  T x, y;

 public:
  using value_type = T;

  rocblas_complex_num() = default;
  __host__ __device__ constexpr rocblas_complex_num(T re, T im = T(0)) : x(re), y(im) {}
  __host__ __device__ constexpr rocblas_complex_num(const std::complex<T>& z) : x(z.real()), y(z.imag()) {}
  template <class U>
  __host__ __device__ explicit constexpr rocblas_complex_num(const rocblas_complex_num<U>& z)
      : x(T(z.real())), y(T(z.imag())) {}

  __host__ __device__ constexpr operator std::complex<T>() const { return {x, y}; }
  __host__ __device__ explicit constexpr operator bool() const { return x != 0 || y != 0; }

  __host__ __device__ constexpr T real() const { return x; }
  __host__ __device__ constexpr T imag() const { return y; }
  __host__ __device__ void real(T re) { x = re; }
  __host__ __device__ void imag(T im) { y = im; }

  __host__ __device__ constexpr Z operator+() const { return *this; }
  __host__ __device__ constexpr Z operator-() const { return {-x, -y}; }
  __host__ __device__ friend constexpr Z operator+(Z a, Z b) { return {a.x + b.x, a.y + b.y}; }
  __host__ __device__ friend constexpr Z operator-(Z a, Z b) { return {a.x - b.x, a.y - b.y}; }
  __host__ __device__ friend constexpr Z operator*(Z a, Z b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
  __host__ __device__ friend constexpr Z operator*(Z a, T b) { return {a.x * b, a.y * b}; }
  __host__ __device__ friend constexpr Z operator*(T a, Z b) { return b * a; }
  __host__ __device__ friend constexpr Z operator/(Z a, T b) { return {a.x / b, a.y / b}; }

  /* Smith's method: the divisor is scaled by its larger part, so no square is formed. */
  __host__ __device__ friend Z operator/(Z a, Z b) {
    if (std::fabs(b.x) < std::fabs(b.y)) {
      a = {a.y, -a.x};
      b = {b.y, -b.x};
    }
    const T ratio = b.y / b.x;
    return Z(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  }

  template <class U> __host__ __device__ Z& operator+=(const U& b) { return *this = *this + b; }
  template <class U> __host__ __device__ Z& operator-=(const U& b) { return *this = *this - b; }
  template <class U> __host__ __device__ Z& operator*=(const U& b) { return *this = *this * b; }
  template <class U> __host__ __device__ Z& operator/=(const U& b) { return *this = *this / b; }
  __host__ __device__ Z& operator++() { return *this += T(1); }
  __host__ __device__ Z& operator--() { return *this -= T(1); }
  __host__ __device__ Z operator++(int) { return {x++, y}; }
  __host__ __device__ Z operator--(int) { return {x--, y}; }

  __host__ __device__ friend constexpr bool operator==(Z a, Z b) { return a.x == b.x && a.y == b.y; }
  __host__ __device__ friend constexpr bool operator!=(Z a, Z b) { return !(a == b); }
  __host__ __device__ friend T asum(Z z) { return std::fabs(z.x) + std::fabs(z.y); }
  friend std::ostream& operator<<(std::ostream& out, Z z) { return out << '(' << z.x << ',' << z.y << ')'; }
};

using rocblas_float_complex = rocblas_complex_num<float>;
using rocblas_double_complex = rocblas_complex_num<double>;

template <class T>
constexpr bool rocblas_is_complex =
    std::is_same<T, rocblas_float_complex>::value || std::is_same<T, rocblas_double_complex>::value;

namespace std {
template <class T> __host__ __device__ constexpr T real(const rocblas_complex_num<T>& z) { return z.real(); }
template <class T> __host__ __device__ constexpr T imag(const rocblas_complex_num<T>& z) { return z.imag(); }
template <class T> __host__ __device__ constexpr rocblas_complex_num<T> conj(const rocblas_complex_num<T>& z) {
  return {z.real(), -z.imag()};
}
template <class T> __host__ __device__ constexpr T norm(const rocblas_complex_num<T>& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class T> __host__ __device__ T abs(const rocblas_complex_num<T>& z) { return hypot(z.real(), z.imag()); }
}  // namespace std

#else

typedef struct {
  float x, y;
} rocblas_float_complex;

typedef struct {
  double x, y;
} rocblas_double_complex;

#endif

#endif

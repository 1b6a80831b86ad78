/* bfloat16, the upper half of a float: a number class for HIP compilers, and a plain struct otherwise. */
#ifndef ROCBLAS_BFLOAT16_H
#define ROCBLAS_BFLOAT16_H

#include <stdint.h>

#if defined(__cplusplus) && __cplusplus >= 201103L && (defined(__HIPCC__) || defined(__HCC__))

#include <hip/hip_runtime.h>

#include <cmath>
#include <ostream>

/* Comparisons, and arithmetic with other types, go through the conversion to float. */
struct rocblas_bfloat16 {
  enum rocblas_truncate_t { rocblas_truncate, rocblas_round_near_zero, rocblas_round_near_even };

  uint16_t data;

  rocblas_bfloat16() = default;
  __host__ __device__ explicit rocblas_bfloat16(float value, rocblas_truncate_t rounding = rocblas_round_near_even) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    if ((bits & 0x7fffffffU) > 0x7f800000U) {
      bits |= 0x400000U; /* a NaN must keep a set bit in the upper half */
    } else if (rounding != rocblas_truncate) {
      bits += 0x7fffU + (rounding == rocblas_round_near_even ? bits >> 16 & 1 : 0);
    }
    data = uint16_t(bits >> 16);
  }

  __host__ __device__ operator float() const {
    const uint32_t bits = uint32_t(data) << 16;
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
  }
  __host__ __device__ explicit operator bool() const { return (data & 0x7fff) != 0; }

 private:
  using B = rocblas_bfloat16;

 public:
  __host__ __device__ B operator+() const { return *this; }
  __host__ __device__ B operator-() const { return B(-float(*this)); }
  __host__ __device__ friend B operator+(B a, B b) { return B(float(a) + float(b)); }
  __host__ __device__ friend B operator-(B a, B b) { return B(float(a) - float(b)); }
  __host__ __device__ friend B operator*(B a, B b) { return B(float(a) * float(b)); }
  __host__ __device__ friend B operator*(float a, B b) { return B(a * float(b)); }
  __host__ __device__ friend B operator/(B a, B b) { return B(float(a) / float(b)); }
  __host__ __device__ B& operator+=(B b) { return *this = *this + b; }
  __host__ __device__ B& operator-=(B b) { return *this = *this - b; }
  __host__ __device__ B& operator*=(B b) { return *this = *this * b; }
  __host__ __device__ B& operator/=(B b) { return *this = *this / b; }
  __host__ __device__ B& operator++() { return *this += B(1.0F); }
  __host__ __device__ B& operator--() { return *this -= B(1.0F); }
  __host__ __device__ B operator++(int) {
    const B before = *this;
    ++*this;
    return before;
  }
  __host__ __device__ B operator--(int) {
    const B before = *this;
    --*this;
    return before;
  }
  friend std::ostream& operator<<(std::ostream& out, B b) { return out << float(b); }
};

namespace std {
__host__ __device__ inline bool isnan(rocblas_bfloat16 b) { return (b.data & 0x7fff) > 0x7f80; }
__host__ __device__ inline bool isinf(rocblas_bfloat16 b) { return (b.data & 0x7fff) == 0x7f80; }
__host__ __device__ inline bool(iszero)(rocblas_bfloat16 b) { return !b; }
__host__ __device__ inline rocblas_bfloat16 sin(rocblas_bfloat16 b) { return rocblas_bfloat16(sinf(b)); }
__host__ __device__ inline rocblas_bfloat16 cos(rocblas_bfloat16 b) { return rocblas_bfloat16(cosf(b)); }
__host__ __device__ inline rocblas_bfloat16 real(rocblas_bfloat16 b) { return b; }
}  // namespace std

#else

typedef struct {
  uint16_t data;
} rocblas_bfloat16;

#endif

#endif

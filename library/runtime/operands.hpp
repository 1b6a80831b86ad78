// The arguments of a routine, with the batch form, the size type and the pointer mode erased.
#pragma once

#include <rocblas/internal/rocblas-types.h>

#include <cstddef>
#include <type_traits>

#include "arch/numbers.hpp"
#include "runtime/error.hpp"

namespace rook {

using Type = rocblas_datatype;

namespace types {
inline constexpr Type f16 = rocblas_datatype_f16_r, bf16 = rocblas_datatype_bf16_r;
inline constexpr Type f32 = rocblas_datatype_f32_r, f64 = rocblas_datatype_f64_r;
inline constexpr Type c32 = rocblas_datatype_f32_c, c64 = rocblas_datatype_f64_c;
inline constexpr Type i8 = rocblas_datatype_i8_r, i32 = rocblas_datatype_i32_r;
inline constexpr Type none = rocblas_datatype_invalid;
}  // namespace types

template <class T> inline constexpr Type type_of = types::none;
template <> inline constexpr Type type_of<Half> = types::f16;
template <> inline constexpr Type type_of<Bfloat16> = types::bf16;
template <> inline constexpr Type type_of<float> = types::f32;
template <> inline constexpr Type type_of<double> = types::f64;
template <> inline constexpr Type type_of<Complex<float>> = types::c32;
template <> inline constexpr Type type_of<Complex<double>> = types::c64;
template <> inline constexpr Type type_of<std::int8_t> = types::i8;
template <> inline constexpr Type type_of<std::int32_t> = types::i32;

// Calls action(T{}) for the T that `type` names.
template <class... Candidates, class Action> void with_type(Type type, Action&& action) {
  if (!((type == type_of<Candidates> && (action(Candidates{}), true)) || ...)) {
    throw Error{rocblas_status_not_implemented};
  }
}

// The four types of classic BLAS, and any others named.
template <class... Others, class Action> void with_blas_type(Type type, Action&& action) {
  with_type<float, double, Complex<float>, Complex<double>, Others...>(type, action);
}

// 0 for a type that no routine takes.
ROOK_ANYWHERE constexpr int bytes_of(Type type) {
  switch (type) {
    case types::i8: return 1;
    case types::f16:
    case types::bf16: return 2;
    case types::f32:
    case types::i32: return 4;
    case types::f64:
    case types::c32: return 8;
    case types::c64: return 16;
    default: return 0;
  }
}

ROOK_ANYWHERE constexpr bool is_complex_type(Type type) { return type == types::c32 || type == types::c64; }

constexpr Type real_type(Type type) { return type == types::c32 ? types::f32 : type == types::c64 ? types::f64 : type; }

// A batch of vectors or matrices. A plain call is a batch of one.
struct Operand {
  void* data = nullptr;
  Size step = 1;    // the increment or leading dimension
  Size stride = 0;  // between members, unless `indirect`
  Size offset = 0;  // elements, added to each member's pointer
  Type type = types::none;
  bool indirect = false;  // `data` is an array of pointers

  template <class T> ROOK_ANYWHERE T* member(Size index) const {
    T* first = indirect ? static_cast<T* const*>(data)[index] : static_cast<T*>(data) + index * stride;
    return first + offset;
  }

  Operand shifted(Size elements) const { return {data, step, stride, offset + elements, type, indirect}; }

  // The batch without its first `count` members.
  Operand skipping(Size count) const {
    return indirect ? Operand{static_cast<void**>(data) + count, step, stride, offset, type, true}
                    : shifted(count * stride);
  }

  // As a vector of this length: element i is then at i * step, also for a negative step.
  Operand from_first_of(Size length) const { return shifted(step < 0 ? (1 - length) * step : 0); }
};

inline Operand operand(const void* data, Type type, Size step, Size stride, bool indirect) {
  return {.data = const_cast<void*>(data), .step = step, .stride = stride, .type = type, .indirect = indirect};
}

// One value for each member of a batch, where the pointer mode says. Indices have no Type.
struct Results {
  void* data = nullptr;
  Type type = types::none;
  int bytes = bytes_of(type);
};

// A value, or while `pointer` is set the place where kernels read it.
struct Scalar {
  const void* pointer = nullptr;
  Type type = types::none;
  bool conjugate = false;   // of what `pointer` points to
  bool only_gates = false;  // the scalar is `value`, or zero if what `pointer` points to is
  Size stride = 0;          // between the members of a batch
  Complex<double> value{};  // holds every scalar type exactly

  static Scalar of(double number) { return {.value = {number, 0}}; }

  Scalar conjugated() const { return {pointer, type, !conjugate, only_gates, stride, conjugate_if(true, value)}; }

  // `number`, unless this scalar is zero.
  Scalar gating(double number) const {
    return pointer == nullptr ? of(is(0) ? 0 : number) : Scalar{pointer, type, false, true, stride, {number, 0}};
  }

  // False if only the device knows.
  bool is(double number) const { return pointer == nullptr && value == Complex<double>{number, 0}; }
  bool is_nonzero() const { return pointer == nullptr && !is(0); }

  template <class T> ROOK_ANYWHERE T get(Size member = 0) const {
    if (pointer == nullptr) return convert<T>(value);
    const T stored = read<T>(member * stride);
    return only_gates && !(stored == T{}) ? convert<T>(value) : stored;
  }

  template <class T> ROOK_ANYWHERE T read(Size at) const {
    // No scalar is wider than the arithmetic that it enters, so a kernel holds only the cases that can occur.
    if constexpr (is_complex<T>) {
      if (type == type_of<T>) return conjugate_if(conjugate, static_cast<const T*>(pointer)[at]);
    } else if constexpr (std::is_same_v<T, float>) {
      if (type == types::f16) return convert<T>(static_cast<const Half*>(pointer)[at]);
      if (type == types::bf16) return convert<T>(static_cast<const Bfloat16*>(pointer)[at]);
    }
    return convert<T>(static_cast<const Real<T>*>(pointer)[at]);
  }
};

}  // namespace rook

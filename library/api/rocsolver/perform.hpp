// What the private forms of routines need, which rocSOLVER calls and tools/generate.py writes. Unlike the public ones,
// they take an offset with each operand and a batch stride with some scalars, and they are neither logged nor scanned.
#pragma once

#include "api/call.hpp"
#include "api/rocsolver/types.hpp"
#include "routines/level3/symmetric.hpp"
#include "routines/level3/triangular.hpp"

namespace rook::routines {

// A status other than success ends a solver, so these must refuse nothing that rocBLAS's take.
// rocBLAS copies the scalars of level 3 to the host before it computes, from wherever they are. rocSOLVER counts on
// that: geblttrf passes host scalars in either pointer mode. Kernels read the other routines' scalars there too.
template <class Routine> rocblas_status perform(Handle* handle, const Routine& routine) {
  constexpr bool is_level3 = std::is_same_v<Routine, Gemm> || std::is_same_v<Routine, Symm> ||
                             std::is_same_v<Routine, Syrk> || std::is_same_v<Routine, Trmm> ||
                             std::is_same_v<Routine, Trsm>;
  static constexpr Entry entry{.form = Form::plain,
                               .is_private = true,
                               .finds_scalars = is_level3};  // plain, so the handle's scalar strides do not apply
  return call(handle, entry, routine);
}

// Performs part(0) to part(count - 1), up to the first that fails.
rocblas_status perform_each(Handle* handle, Size count, const auto& part) {
  for (Size index = 0; index < count; ++index) {
    if (const auto status = perform(handle, part(index)); status != rocblas_status_success) return status;
  }
  return rocblas_status_success;
}

// The kernels of level 3 read one alpha for the whole batch.
inline rocblas_status perform_trmm(Handle* handle, const Trmm& all) {
  if (handle == nullptr || handle->queue.host_pointers || all.alpha.stride == 0) return perform(handle, all);
  return perform_each(handle, all.batch_count, [&](Size member) {
    Trmm one = all;
    const Size bytes = member * all.alpha.stride * bytes_of(all.alpha.type);
    one.alpha = {static_cast<const std::byte*>(all.alpha.pointer) + bytes, all.alpha.type};
    for (Operand* matrix : {&one.A, &one.B, &one.C}) *matrix = matrix->skipping(member);
    one.batch_count = 1;
    return one;
  });
}

// Each member of the batch holds `count` matrices.
inline rocblas_status perform_trtri(Handle* handle, const Trtri& first, Size a_gap, Size inverse_gap, Size count) {
  return perform_each(handle, count, [&](Size index) {
    Trtri one = first;
    one.A = first.A.shifted(index * a_gap);
    one.invA = first.invA.shifted(index * inverse_gap);
    return one;
  });
}

template <class T> using Pointer = T*;
template <class T> using Array = T* const*;
template <class T> using RealOf = typename rocblas_real_t_impl<T>::type;

template <class T> Operand at(const T* data, Size offset, Size step, Size stride) {
  if constexpr (std::is_pointer_v<T>) {
    return operand(data, type_of<std::remove_const_t<std::remove_pointer_t<T>>>, step, 0, true).shifted(offset);
  } else {
    return operand(data, type_of<T>, step, stride, false).shifted(offset);
  }
}

template <class T> Scalar scalar(const T* pointer, Size stride = 0) {
  return {.pointer = pointer, .type = type_of<T>, .stride = stride};
}

}  // namespace rook::routines

// What the private forms of routines need, which rocSOLVER calls and tools/generate.py writes. Unlike the public ones,
// they take an offset with each operand and a batch stride with some scalars, and they are neither logged nor scanned.
#pragma once

#include "api/checks.hpp"
#include "api/rocsolver/types.hpp"
#include "routines/level3/symmetric.hpp"
#include "routines/level3/triangular.hpp"

namespace rook::routines {

// rocBLAS does not check leading dimensions here, so a caller may give any for a matrix of one column.
struct LenientChecks : Checks {
  using Checks::Checks;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): descriptions call it by its static type
  void operand(OperandName name, const Operand& operand, Shape shape, Use use, const char* /*type_name*/ = nullptr) {
    if (shape.columns <= 1) shape.least_step = 0;
    Checks::operand(name, operand, shape, use);
  }
};

// rocBLAS copies the scalars of level 3 to the host before it computes, from wherever they are. rocSOLVER counts on
// that: geblttrf passes host scalars in either pointer mode. Kernels read the other routines' scalars there too.
template <class Routine>
constexpr bool is_level3 =
    std::is_same_v<Routine, Gemm> || std::is_same_v<Routine, Symm> || std::is_same_v<Routine, Syrk> ||
    std::is_same_v<Routine, Trmm> || std::is_same_v<Routine, Trsm>;

// A status other than success ends a solver, so these must refuse nothing that rocBLAS's take.
template <class Routine> [[gnu::noinline]] rocblas_status perform(Handle* handle, Routine routine) {
  static constexpr Entry entry{"", "", Form::plain, true, false};  // plain, so the handle's scalar strides do not apply
  return with_handle(handle, [&] {
    const Queue::Call scope(handle->queue);
    LenientChecks checks(*handle, entry);
    routine.describe(checks);
    routine.check(checks);
    if (!checks.passed()) return checks.status();
    if (is_level3<Routine>) checks.read_misplaced_scalars();
    checks.move_scalars_out_of_outputs(!is_level3<Routine>);
    routine.run(handle->queue);
    return rocblas_status_success;
  });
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

// The private forms of routines that rocSOLVER calls. Unlike the public ones, they take an offset with each operand
// and a batch stride with some scalars, and they are neither logged nor scanned. The scratch they are given is unused.
#include "api/checks.hpp"
#include "api/rocsolver/types.hpp"
#include "routines/level1/reductions.hpp"
#include "routines/level1/updates.hpp"
#include "routines/level2/gemv.hpp"
#include "routines/level2/products.hpp"
#include "routines/level2/rank_updates.hpp"
#include "routines/level2/triangular.hpp"
#include "routines/level3/symmetric.hpp"
#include "routines/level3/triangular.hpp"

using namespace rook;
using namespace rook::routines;

namespace {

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
rocblas_status perform_trmm(Handle* handle, const Trmm& all) {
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

template <class T> using Direct = T*;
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

template <class T> constexpr bool complex_type = is_complex_type(type_of<T>);

}  // namespace

// A family's macro defines one function template, whose sizes are of type I and whose batches are of kind To.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORMS(FAMILY, TYPES, name, suffix, I)                          \
  FAMILY(rocblas_internal_##name##_template##suffix, I, Direct)        \
  FAMILY(rocblas_internal_##name##_batched_template##suffix, I, Array) \
  TYPES(rocblas_internal_##name##_template##suffix) TYPES(rocblas_internal_##name##_batched_template##suffix)
#define EXPORT(FAMILY, TYPES, name) FORMS(FAMILY, TYPES, name, , int)
#define EXPORT_WITH_64(FAMILY, TYPES, name) EXPORT(FAMILY, TYPES, name) FORMS(FAMILY, TYPES, name, _64, Size)

// The four parameters of an operand, and the operand that they make.
#define OPERAND(x, I, Pointer) Pointer x, Size x##_offset, I x##_step, Size x##_stride
#define AT(x) at(x, x##_offset, x##_step, x##_stride)

#define SCAL(name, I, To)                                                                                          \
  template <class T, class Alpha = T>                                                                              \
  rocblas_status name(Handle* handle, I n, const Alpha* alpha, Size alpha_stride, OPERAND(x, I, To<T>), I count) { \
    return perform(handle, Scal{n, scalar(alpha, alpha_stride), AT(x), count});                                    \
  }

#define AXPY(name, I, To)                                                                                 \
  template <class T>                                                                                      \
  rocblas_status name(Handle* handle, I n, const T* alpha, Size alpha_stride, OPERAND(x, I, To<const T>), \
                      OPERAND(y, I, To<T>), I count) {                                                    \
    return perform(handle, Axpy{n, scalar(alpha, alpha_stride), AT(x), AT(y), count});                    \
  }

#define DOT(name, I, To)                                                                                       \
  template <class T, class Sum = T>                                                                            \
  rocblas_status name(Handle* handle, I n, OPERAND(x, I, To<const T>), OPERAND(y, I, To<const T>), I count,    \
                      T* results, Sum*) {                                                                      \
    return perform(handle, Dot{n, AT(x), AT(y), count, {results, type_of<T>}, type_of<Sum>, complex_type<T>}); \
  }

#define GEMV(name, I, To)                                                                                             \
  template <class T>                                                                                                  \
  rocblas_status name(Handle* handle, Op op, I m, I n, const T* alpha, Size alpha_stride, OPERAND(A, I, To<const T>), \
                      OPERAND(x, I, To<const T>), const T* beta, Size beta_stride, OPERAND(y, I, To<T>), I count,     \
                      T*) {                                                                                           \
    return perform(                                                                                                   \
        handle, Gemv{op, m, n, scalar(alpha, alpha_stride), AT(A), AT(x), scalar(beta, beta_stride), AT(y), count});  \
  }

#define SYMV(name, I, To)                                                                                            \
  template <class T>                                                                                                 \
  rocblas_status name(Handle* handle, Fill uplo, I n, const T* alpha, Size alpha_stride, OPERAND(A, I, To<const T>), \
                      OPERAND(x, I, To<const T>), const T* beta, Size beta_stride, OPERAND(y, I, To<T>), I count,    \
                      T*) {                                                                                          \
    return perform(handle, Symv{uplo, n, 0, scalar(alpha, alpha_stride), AT(A), AT(x), scalar(beta, beta_stride),    \
                                AT(y), count, Layout::dense, complex_type<T>});                                      \
  }

#define RANK_ONE(name, I, To, conjugate)                                                                       \
  template <class T>                                                                                           \
  rocblas_status name(Handle* handle, I m, I n, const T* alpha, Size alpha_stride, OPERAND(x, I, To<const T>), \
                      OPERAND(y, I, To<const T>), OPERAND(A, I, To<T>), I count) {                             \
    return perform(handle, Ger{m, n, scalar(alpha, alpha_stride), AT(x), AT(y), AT(A), count, conjugate});     \
  }
#define GER(name, I, To) RANK_ONE(name, I, To, false)
#define GERC(name, I, To) RANK_ONE(name, I, To, true)

// Here alone a leading dimension comes before its offset.
#define SYR2(name, I, To)                                                                                            \
  template <class T>                                                                                                 \
  rocblas_status name(Handle* handle, Fill uplo, I n, const T* alpha, OPERAND(x, I, To<const T>),                    \
                      OPERAND(y, I, To<const T>), To<T> A, I A_step, Size A_offset, Size A_stride, I count) {        \
    return perform(handle, Syr{uplo, n, scalar(alpha), AT(x), AT(y), AT(A), count, Layout::dense, complex_type<T>}); \
  }

#define TRMV(name, I, To)                                                                           \
  template <class T>                                                                                \
  rocblas_status name(Handle* handle, Fill uplo, Op op, Diag diag, I n, OPERAND(A, I, To<const T>), \
                      OPERAND(x, I, To<T>), T*, Size, I count) {                                    \
    return perform(handle, Trmv{uplo, op, diag, n, 0, AT(A), AT(x), count});                        \
  }

#define TRSV(name, I, To)                                                                           \
  template <class T>                                                                                \
  rocblas_status name(Handle* handle, Fill uplo, Op op, Diag diag, I n, OPERAND(A, I, To<const T>), \
                      OPERAND(x, I, To<T>), I count, int*) {                                        \
    return perform(handle, Trmv{uplo, op, diag, n, 0, AT(A), AT(x), count, Layout::dense, true});   \
  }

#define GEMM(name, I, To)                                                                                          \
  template <class T>                                                                                               \
  rocblas_status name(Handle* handle, Op op_a, Op op_b, I m, I n, I k, const T* alpha, OPERAND(A, I, To<const T>), \
                      OPERAND(B, I, To<const T>), const T* beta, OPERAND(C, I, To<T>), I count) {                  \
    return perform(handle, Gemm{op_a, op_b, m, n, k, scalar(alpha), AT(A), AT(B), scalar(beta), AT(C), count});    \
  }

#define SYMM(name, I, To)                                                                                             \
  template <class T>                                                                                                  \
  rocblas_status name(Handle* handle, Side side, Fill uplo, I m, I n, const T* alpha, OPERAND(A, I, To<const T>),     \
                      OPERAND(B, I, To<const T>), const T* beta, OPERAND(C, I, To<T>), I count) {                     \
    return perform(handle,                                                                                            \
                   Symm{side, uplo, m, n, scalar(alpha), AT(A), AT(B), scalar(beta), AT(C), count, complex_type<T>}); \
  }

#define RANK_K(name, I, To, Factor)                                                                                \
  template <class T>                                                                                               \
  rocblas_status name(Handle* handle, Fill uplo, Op op, I n, I k, const Factor* alpha, OPERAND(A, I, To<const T>), \
                      const Factor* beta, OPERAND(C, I, To<T>), I count) {                                         \
    return perform(handle, Syrk{uplo, op, op, n, k, scalar(alpha), AT(A), AT(A), scalar(beta), AT(C), count,       \
                                type_of<T>, Syrk::Kind::syrk, complex_type<T>});                                   \
  }
#define SYRK(name, I, To) RANK_K(name, I, To, T)
#define HERK(name, I, To) RANK_K(name, I, To, RealOf<T>)

#define RANK_2K(name, I, To, Beta)                                                                            \
  template <class T>                                                                                          \
  rocblas_status name(Handle* handle, Fill uplo, Op op, I n, I k, const T* alpha, OPERAND(A, I, To<const T>), \
                      OPERAND(B, I, To<const T>), const Beta* beta, OPERAND(C, I, To<T>), I count) {          \
    return perform(handle, Syrk{uplo, op, op, n, k, scalar(alpha), AT(A), AT(B), scalar(beta), AT(C), count,  \
                                type_of<T>, Syrk::Kind::syr2k, complex_type<T>});                             \
  }
#define SYR2K(name, I, To) RANK_2K(name, I, To, T)
#define HER2K(name, I, To) RANK_2K(name, I, To, RealOf<T>)

#define TRMM(name, I, To)                                                                                              \
  template <class T>                                                                                                   \
  rocblas_status name(Handle* handle, Side side, Fill uplo, Op op, Diag diag, I m, I n, const T* alpha,                \
                      Size alpha_stride, OPERAND(A, I, To<const T>), OPERAND(B, I, To<const T>), OPERAND(C, I, To<T>), \
                      I count) {                                                                                       \
    return perform_trmm(handle,                                                                                        \
                        {side, uplo, op, diag, m, n, scalar(alpha, alpha_stride), AT(A), AT(B), AT(C), count});        \
  }

// The last four parameters give inverted diagonal blocks, which trsm_ex does not read either.
#define TRSM(name, I, To)                                                                                          \
  template <class T>                                                                                               \
  rocblas_status name(Handle* handle, Side side, Fill uplo, Op op, Diag diag, I m, I n, const T* alpha,            \
                      OPERAND(A, I, To<const T>), OPERAND(B, I, To<T>), I count, bool, void*, void*, void*, void*, \
                      To<const T>, I, Size, Size) {                                                                \
    return perform(handle, Trsm{side, uplo, op, diag, m, n, scalar(alpha), AT(A), AT(B), count});                  \
  }

// Each member of the batch holds `parts` matrices.
#define TRTRI(name, I, To)                                                                               \
  template <class T>                                                                                     \
  rocblas_status name(Handle* handle, Fill uplo, Diag diag, I n, OPERAND(A, I, To<const T>), Size A_gap, \
                      OPERAND(B, I, To<T>), Size B_gap, I count, I parts, To<T>) {                       \
    return perform_each(handle, parts, [&](Size part) {                                                  \
      return Trtri{uplo, diag, n, AT(A).shifted(part * A_gap), AT(B).shifted(part * B_gap), count};      \
    });                                                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
EXPORT_WITH_64(SCAL, ALL, scal)
EXPORT(AXPY, ALL, axpy)
EXPORT(DOT, REAL, dot)
EXPORT(DOT, COMPLEX, dotc)
EXPORT(GEMV, ALL, gemv)
EXPORT(SYMV, REAL, symv)
EXPORT(SYMV, COMPLEX, hemv)
EXPORT_WITH_64(GER, ALL, ger)
EXPORT_WITH_64(GERC, COMPLEX, gerc)
EXPORT(SYR2, REAL, syr2)
EXPORT(SYR2, COMPLEX, her2)
EXPORT(TRMV, ALL, trmv)
EXPORT(TRSV, ALL, trsv)
EXPORT_WITH_64(GEMM, ALL, gemm)
EXPORT(SYMM, REAL, symm)
EXPORT(SYMM, COMPLEX, hemm)
EXPORT(SYRK, REAL, syrk)
EXPORT(HERK, COMPLEX, herk)
EXPORT(SYR2K, REAL, syr2k)
EXPORT(HER2K, COMPLEX, her2k)
EXPORT(TRMM, ALL, trmm)
EXPORT_WITH_64(TRSM, ALL, trsm)
EXPORT(TRTRI, ALL, trtri)
#pragma GCC visibility pop

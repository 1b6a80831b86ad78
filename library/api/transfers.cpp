// The exports that need no handle: copies between host and device.
#include "api/handle.hpp"

using namespace rook;

namespace {

constexpr hipMemcpyKind to_device = hipMemcpyHostToDevice, to_host = hipMemcpyDeviceToHost;
using Stream = std::optional<hipStream_t>;  // without one, the copy blocks

rocblas_status copy_matrix(hipMemcpyKind kind, Size rows, Size columns, Size element_bytes, const void* from,
                           Size from_step, void* to, Size to_step, Stream stream = {}) {
  if (rows == 0 || columns == 0) return rocblas_status_success;
  if (rows < 0 || columns < 0 || from_step < rows || to_step < rows || element_bytes <= 0 ||
      greater(from_step, to_step) > INT64_MAX / columns / element_bytes) {
    return rocblas_status_invalid_size;
  }
  if (from == nullptr || to == nullptr) return rocblas_status_invalid_pointer;
  return guarded([&] {
    const Size width = rows * element_bytes, from_pitch = from_step * element_bytes, to_pitch = to_step * element_bytes;
    const auto copy_bytes = [&](Size column, Size bytes) {
      const char* source = static_cast<const char*>(from) + column * from_pitch;
      char* target = static_cast<char*>(to) + column * to_pitch;
      must(stream ? hipMemcpyAsync(target, source, bytes, kind, *stream) : hipMemcpy(target, source, bytes, kind));
    };
    if (from_step == rows && to_step == rows) {
      copy_bytes(0, width * columns);
    } else if (greater(from_pitch, to_pitch) > INT32_MAX) {  // more than a two-dimensional copy takes
      for (Size column = 0; column < columns; ++column) copy_bytes(column, width);
    } else {
      must(stream ? hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, columns, kind, *stream)
                  : hipMemcpy2D(to, to_pitch, from, from_pitch, width, columns, kind));
    }
    return rocblas_status_success;
  });
}

}  // namespace

// A vector is a matrix of one row.
// NOLINTBEGIN(bugprone-macro-parentheses): Int is a type
#define ROOK_TRANSFERS(verb, kind, suffix, Int)                                                                      \
  rocblas_status rocblas_##verb##_vector##suffix(Int n, Int elem_size, const void* x, Int incx, void* y, Int incy) { \
    return copy_matrix(kind, 1, n, elem_size, x, incx, y, incy);                                                     \
  }                                                                                                                  \
  rocblas_status rocblas_##verb##_vector_async##suffix(Int n, Int elem_size, const void* x, Int incx, void* y,       \
                                                       Int incy, hipStream_t stream) {                               \
    return copy_matrix(kind, 1, n, elem_size, x, incx, y, incy, stream);                                             \
  }                                                                                                                  \
  rocblas_status rocblas_##verb##_matrix##suffix(Int rows, Int cols, Int elem_size, const void* a, Int lda, void* b, \
                                                 Int ldb) {                                                          \
    return copy_matrix(kind, rows, cols, elem_size, a, lda, b, ldb);                                                 \
  }                                                                                                                  \
  rocblas_status rocblas_##verb##_matrix_async##suffix(Int rows, Int cols, Int elem_size, const void* a, Int lda,    \
                                                       void* b, Int ldb, hipStream_t stream) {                       \
    return copy_matrix(kind, rows, cols, elem_size, a, lda, b, ldb, stream);                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

ROOK_TRANSFERS(set, to_device, , rocblas_int)
ROOK_TRANSFERS(set, to_device, _64, int64_t)
ROOK_TRANSFERS(get, to_host, , rocblas_int)
ROOK_TRANSFERS(get, to_host, _64, int64_t)

rocblas_pointer_mode rocblas_pointer_to_mode(void* ptr) {
  hipPointerAttribute_t attributes{};
  ignore(hipPointerGetAttributes(&attributes, ptr));
  return ptr != nullptr && attributes.devicePointer == ptr ? rocblas_pointer_mode_device : rocblas_pointer_mode_host;
}

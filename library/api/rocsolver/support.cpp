// What rocSOLVER keeps in a handle, and the sizes of the scratch that it should pass to routines. They need none,
// because they take theirs from the handle, above what rocSOLVER has borrowed.
#include "api/handle.hpp"
#include "api/rocsolver/types.hpp"

using namespace rook;

namespace {

template <class... Sizes> rocblas_status no_scratch(Sizes*... sizes) {
  if (((sizes == nullptr) || ...)) return rocblas_status_invalid_pointer;
  ((*sizes = 0), ...);
  return rocblas_status_success;
}

}  // namespace

// The instances that rocSOLVER imports of a function template.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INSTANCE(name, T) template decltype(name<T>) name<T>;
#define ALL(name)       \
  INSTANCE(name, float) \
  INSTANCE(name, double) INSTANCE(name, rocblas_complex_num<float>) INSTANCE(name, rocblas_complex_num<double>)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)

rocblas_status rocblas_internal_set_data_ptr(rocblas_handle handle, std::shared_ptr<void>& data) {
  return with_handle(handle, [&] { return give(&handle->solver_data, data); });
}

rocblas_status rocblas_internal_get_data_ptr(rocblas_handle handle, std::shared_ptr<void>& data) {
  return with_handle(handle, [&] { return give(&data, handle->solver_data); });
}

const hipDeviceProp_t* rocblas_internal_get_device_prop(rocblas_handle handle) {
  const rocblas_status status = with_handle(handle, [&] {
    if (handle->device_properties == nullptr) {
      hipDeviceProp_t properties{};
      must(hipGetDeviceProperties(&properties, handle->queue.chip.device));
      handle->device_properties = std::make_unique<hipDeviceProp_t>(properties);
    }
    return rocblas_status_success;
  });
  return status == rocblas_status_success ? handle->device_properties.get() : nullptr;
}

size_t rocblas_internal_trtri_temp_elements(int /*n*/, int /*batch_count*/) { return 0; }

template <class T> size_t rocblas_internal_hemv_symv_kernel_workspace_size(int /*n*/, int /*batch_count*/) { return 0; }
ALL(rocblas_internal_hemv_symv_kernel_workspace_size)

// The unnamed parameters describe the problem.
#define TRSM_SCRATCH(name, ...)                                                                                      \
  template <class T>                                                                                                 \
  rocblas_status name(rocblas_side, __VA_ARGS__, size_t* x, size_t* x_array, size_t* inverse, size_t* inverse_array, \
                      size_t* least_x) {                                                                             \
    return no_scratch(x, x_array, inverse, inverse_array, least_x);                                                  \
  }                                                                                                                  \
  ALL(name)

TRSM_SCRATCH(rocblas_internal_trsm_workspace_size, rocblas_operation, int, int, int, int)
TRSM_SCRATCH(rocblas_internal_trsm_batched_workspace_size, rocblas_operation, int, int, int, int)
TRSM_SCRATCH(rocblas_internal_trsm_workspace_size_64, rocblas_operation, Size, Size, Size, Size, Size, Size)
TRSM_SCRATCH(rocblas_internal_trsm_batched_workspace_size_64, rocblas_operation, Size, Size, Size, Size, Size, Size)
TRSM_SCRATCH(rocblas_internal_trsm_batched_workspace_max_size_64, Size, Size, Size)

template <class T>
rocblas_status rocblas_internal_trsm_workspace_max_size_64(rocblas_side, Size, Size, Size, size_t* x, size_t* inverse,
                                                           size_t* least_x) {
  return no_scratch(x, inverse, least_x);
}
ALL(rocblas_internal_trsm_workspace_max_size_64)

#pragma GCC visibility pop

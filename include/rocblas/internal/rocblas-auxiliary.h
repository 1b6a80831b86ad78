/* The handle, its workspace, and other functions that compute nothing. */
#ifndef ROCBLAS_AUXILIARY_H
#define ROCBLAS_AUXILIARY_H

#include "rocblas-export.h"
#include "rocblas-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A handle belongs to the device that is current when it is made. Use it from one thread at a time. */
ROCBLAS_EXPORT rocblas_status rocblas_create_handle(rocblas_handle* handle);
ROCBLAS_EXPORT rocblas_status rocblas_destroy_handle(rocblas_handle handle);

/* The stream that receives the handle's work. It may be changed, or destroyed, while work is queued. */
ROCBLAS_EXPORT rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_stream(rocblas_handle handle, hipStream_t* stream);

/* The handle's modes. */
ROCBLAS_EXPORT rocblas_status rocblas_set_pointer_mode(rocblas_handle handle, rocblas_pointer_mode pointer_mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_pointer_mode(rocblas_handle handle, rocblas_pointer_mode* pointer_mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_atomics_mode(rocblas_handle handle, rocblas_atomics_mode atomics_mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_atomics_mode(rocblas_handle handle, rocblas_atomics_mode* atomics_mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode math_mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_math_mode(rocblas_handle handle, rocblas_math_mode* math_mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_performance_metric(rocblas_handle handle, rocblas_performance_metric metric);
ROCBLAS_EXPORT rocblas_status rocblas_get_performance_metric(rocblas_handle handle, rocblas_performance_metric* metric);

/* In device pointer mode, member i of a batch uses alpha[i * stride]; likewise beta. The default stride is 0. */
ROCBLAS_EXPORT rocblas_status rocblas_set_batch_alpha_stride(rocblas_handle handle, rocblas_stride alpha_stride);
ROCBLAS_EXPORT rocblas_status rocblas_get_batch_alpha_stride(rocblas_handle handle, rocblas_stride* alpha_stride);
ROCBLAS_EXPORT rocblas_status rocblas_set_batch_beta_stride(rocblas_handle handle, rocblas_stride beta_stride);
ROCBLAS_EXPORT rocblas_status rocblas_get_batch_beta_stride(rocblas_handle handle, rocblas_stride* beta_stride);

/* Events that are recorded before and after the kernels of each gemm. Null turns one off. */
ROCBLAS_EXPORT rocblas_status rocblas_set_start_stop_events(rocblas_handle handle, hipEvent_t start, hipEvent_t stop);

/* While fitness is not null, gemm stores its plan's estimated time in clocks there, negated, and computes
 * nothing. */
ROCBLAS_EXPORT rocblas_status rocblas_set_solution_fitness_query(rocblas_handle handle, double* fitness);

/* Workspace only makes calls faster. By default the handle grows its own, to 512 MiB at most. set_workspace lends it
 * memory, and set_device_memory_size fixes the size of its own; a size of 0 restores the default. */
ROCBLAS_EXPORT rocblas_status rocblas_set_workspace(rocblas_handle handle, void* addr, size_t size);
ROCBLAS_EXPORT rocblas_status rocblas_set_device_memory_size(rocblas_handle handle, size_t size);
ROCBLAS_EXPORT rocblas_status rocblas_get_device_memory_size(rocblas_handle handle, size_t* size);
ROCBLAS_EXPORT bool rocblas_is_managing_device_memory(rocblas_handle handle);
ROCBLAS_EXPORT bool rocblas_is_user_managing_device_memory(rocblas_handle handle);
ROCBLAS_EXPORT void rocblas_device_malloc_set_default_memory_size(size_t size);

/* Between start and stop, routines compute nothing and only report the workspace that they would use. */
ROCBLAS_EXPORT rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle);
ROCBLAS_EXPORT rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle, size_t* size);
ROCBLAS_EXPORT bool rocblas_is_device_memory_size_query(rocblas_handle handle);
ROCBLAS_EXPORT rocblas_status rocblas_set_optimal_device_memory_size_impl(rocblas_handle handle, size_t count, ...);

/* Borrows buffers from the workspace; the arguments after count are their sizes, as size_t. Free in reverse order. */
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_alloc(rocblas_handle handle,
                                                          struct rocblas_device_malloc_base** res, size_t count, ...);
ROCBLAS_EXPORT bool rocblas_device_malloc_success(struct rocblas_device_malloc_base* ptr);
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_ptr(struct rocblas_device_malloc_base* ptr, void** res);
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_get(struct rocblas_device_malloc_base* ptr, size_t index,
                                                        void** res);
ROCBLAS_EXPORT rocblas_status rocblas_device_malloc_free(struct rocblas_device_malloc_base* ptr);

/* Copies from host to device (set) or back (get); the source comes first. Increments and leading dimensions count
 * elements of elem_size bytes, and gaps are not written. The _async forms only enqueue. */
ROCBLAS_EXPORT rocblas_status rocblas_set_vector(rocblas_int n, rocblas_int elem_size, const void* x, rocblas_int incx,
                                                 void* y, rocblas_int incy);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector(rocblas_int n, rocblas_int elem_size, const void* x, rocblas_int incx,
                                                 void* y, rocblas_int incy);
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_async(rocblas_int n, rocblas_int elem_size, const void* x,
                                                       rocblas_int incx, void* y, rocblas_int incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_async(rocblas_int n, rocblas_int elem_size, const void* x,
                                                       rocblas_int incx, void* y, rocblas_int incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                 const void* a, rocblas_int lda, void* b, rocblas_int ldb);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                 const void* a, rocblas_int lda, void* b, rocblas_int ldb);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_async(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                       const void* a, rocblas_int lda, void* b, rocblas_int ldb,
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_async(rocblas_int rows, rocblas_int cols, rocblas_int elem_size,
                                                       const void* a, rocblas_int lda, void* b, rocblas_int ldb,
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_64(int64_t n, int64_t elem_size, const void* x, int64_t incx, void* y,
                                                    int64_t incy);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_64(int64_t n, int64_t elem_size, const void* x, int64_t incx, void* y,
                                                    int64_t incy);
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_async_64(int64_t n, int64_t elem_size, const void* x, int64_t incx,
                                                          void* y, int64_t incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_async_64(int64_t n, int64_t elem_size, const void* x, int64_t incx,
                                                          void* y, int64_t incy, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                    int64_t lda, void* b, int64_t ldb);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                    int64_t lda, void* b, int64_t ldb);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_async_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                          int64_t lda, void* b, int64_t ldb, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_async_64(int64_t rows, int64_t cols, int64_t elem_size, const void* a,
                                                          int64_t lda, void* b, int64_t ldb, hipStream_t stream);

/* The pointer mode that suits an address. */
ROCBLAS_EXPORT rocblas_pointer_mode rocblas_pointer_to_mode(void* ptr);

/* Optional: starts the runtime on the current device, so that the first call need not. */
ROCBLAS_EXPORT void rocblas_initialize(void);

/* Writes the profile log and aborts the process. The library itself never calls this. */
ROCBLAS_EXPORT __attribute__((noreturn)) void rocblas_abort(void);

/* Names and versions. A size includes the final NUL. */
ROCBLAS_EXPORT const char* rocblas_status_to_string(rocblas_status status);
ROCBLAS_EXPORT rocblas_status rocblas_get_version_string(char* buf, size_t len);
ROCBLAS_EXPORT rocblas_status rocblas_get_version_string_size(size_t* len);
ROCBLAS_EXPORT rocblas_status rocblas_get_commit_hash_string(char* buf, size_t len);
ROCBLAS_EXPORT rocblas_status rocblas_get_commit_hash_string_size(size_t* len);

#ifdef __cplusplus
}
#endif

#endif

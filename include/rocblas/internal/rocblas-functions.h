/* Made by tools/generate.py from library/api/functions.toml. Do not edit. */
/* clang-format off */
#ifndef ROCBLAS_FUNCTIONS_H
#define ROCBLAS_FUNCTIONS_H

#include "rocblas-export.h"
#include "rocblas-types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* scal: x = alpha x. Does nothing if incx <= 0. */
ROCBLAS_EXPORT rocblas_status rocblas_sscal(rocblas_handle handle, rocblas_int n, const float* alpha, float* x, rocblas_int incx);
ROCBLAS_EXPORT rocblas_status rocblas_sscal_64(rocblas_handle handle, int64_t n, const float* alpha, float* x, int64_t incx);
ROCBLAS_EXPORT rocblas_status rocblas_sscal_batched(rocblas_handle handle, rocblas_int n, const float* alpha, float* const* x, rocblas_int incx, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_sscal_batched_64(rocblas_handle handle, int64_t n, const float* alpha, float* const* x, int64_t incx, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_sscal_strided_batched(rocblas_handle handle, rocblas_int n, const float* alpha, float* x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_sscal_strided_batched_64(rocblas_handle handle, int64_t n, const float* alpha, float* x, int64_t incx, rocblas_stride stride_x, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_dscal(rocblas_handle handle, rocblas_int n, const double* alpha, double* x, rocblas_int incx);
ROCBLAS_EXPORT rocblas_status rocblas_dscal_64(rocblas_handle handle, int64_t n, const double* alpha, double* x, int64_t incx);
ROCBLAS_EXPORT rocblas_status rocblas_dscal_batched(rocblas_handle handle, rocblas_int n, const double* alpha, double* const* x, rocblas_int incx, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_dscal_batched_64(rocblas_handle handle, int64_t n, const double* alpha, double* const* x, int64_t incx, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_dscal_strided_batched(rocblas_handle handle, rocblas_int n, const double* alpha, double* x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_dscal_strided_batched_64(rocblas_handle handle, int64_t n, const double* alpha, double* x, int64_t incx, rocblas_stride stride_x, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_cscal(rocblas_handle handle, rocblas_int n, const rocblas_float_complex* alpha, rocblas_float_complex* x, rocblas_int incx);
ROCBLAS_EXPORT rocblas_status rocblas_cscal_64(rocblas_handle handle, int64_t n, const rocblas_float_complex* alpha, rocblas_float_complex* x, int64_t incx);
ROCBLAS_EXPORT rocblas_status rocblas_cscal_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex* alpha, rocblas_float_complex* const* x, rocblas_int incx, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_cscal_batched_64(rocblas_handle handle, int64_t n, const rocblas_float_complex* alpha, rocblas_float_complex* const* x, int64_t incx, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_cscal_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex* alpha, rocblas_float_complex* x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_cscal_strided_batched_64(rocblas_handle handle, int64_t n, const rocblas_float_complex* alpha, rocblas_float_complex* x, int64_t incx, rocblas_stride stride_x, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zscal(rocblas_handle handle, rocblas_int n, const rocblas_double_complex* alpha, rocblas_double_complex* x, rocblas_int incx);
ROCBLAS_EXPORT rocblas_status rocblas_zscal_64(rocblas_handle handle, int64_t n, const rocblas_double_complex* alpha, rocblas_double_complex* x, int64_t incx);
ROCBLAS_EXPORT rocblas_status rocblas_zscal_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex* alpha, rocblas_double_complex* const* x, rocblas_int incx, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zscal_batched_64(rocblas_handle handle, int64_t n, const rocblas_double_complex* alpha, rocblas_double_complex* const* x, int64_t incx, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zscal_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex* alpha, rocblas_double_complex* x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zscal_strided_batched_64(rocblas_handle handle, int64_t n, const rocblas_double_complex* alpha, rocblas_double_complex* x, int64_t incx, rocblas_stride stride_x, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_csscal(rocblas_handle handle, rocblas_int n, const float* alpha, rocblas_float_complex* x, rocblas_int incx);
ROCBLAS_EXPORT rocblas_status rocblas_csscal_64(rocblas_handle handle, int64_t n, const float* alpha, rocblas_float_complex* x, int64_t incx);
ROCBLAS_EXPORT rocblas_status rocblas_csscal_batched(rocblas_handle handle, rocblas_int n, const float* alpha, rocblas_float_complex* const* x, rocblas_int incx, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_csscal_batched_64(rocblas_handle handle, int64_t n, const float* alpha, rocblas_float_complex* const* x, int64_t incx, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_csscal_strided_batched(rocblas_handle handle, rocblas_int n, const float* alpha, rocblas_float_complex* x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_csscal_strided_batched_64(rocblas_handle handle, int64_t n, const float* alpha, rocblas_float_complex* x, int64_t incx, rocblas_stride stride_x, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zdscal(rocblas_handle handle, rocblas_int n, const double* alpha, rocblas_double_complex* x, rocblas_int incx);
ROCBLAS_EXPORT rocblas_status rocblas_zdscal_64(rocblas_handle handle, int64_t n, const double* alpha, rocblas_double_complex* x, int64_t incx);
ROCBLAS_EXPORT rocblas_status rocblas_zdscal_batched(rocblas_handle handle, rocblas_int n, const double* alpha, rocblas_double_complex* const* x, rocblas_int incx, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zdscal_batched_64(rocblas_handle handle, int64_t n, const double* alpha, rocblas_double_complex* const* x, int64_t incx, int64_t batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zdscal_strided_batched(rocblas_handle handle, rocblas_int n, const double* alpha, rocblas_double_complex* x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count);
ROCBLAS_EXPORT rocblas_status rocblas_zdscal_strided_batched_64(rocblas_handle handle, int64_t n, const double* alpha, rocblas_double_complex* x, int64_t incx, rocblas_stride stride_x, int64_t batch_count);

/* scal_ex: scal with the types given at run time. */
ROCBLAS_EXPORT rocblas_status rocblas_scal_ex(rocblas_handle handle, rocblas_int n, const void* alpha, rocblas_datatype alpha_type, void* x, rocblas_datatype x_type, rocblas_int incx, rocblas_datatype execution_type);
ROCBLAS_EXPORT rocblas_status rocblas_scal_ex_64(rocblas_handle handle, int64_t n, const void* alpha, rocblas_datatype alpha_type, void* x, rocblas_datatype x_type, int64_t incx, rocblas_datatype execution_type);
ROCBLAS_EXPORT rocblas_status rocblas_scal_batched_ex(rocblas_handle handle, rocblas_int n, const void* alpha, rocblas_datatype alpha_type, void* x, rocblas_datatype x_type, rocblas_int incx, rocblas_int batch_count, rocblas_datatype execution_type);
ROCBLAS_EXPORT rocblas_status rocblas_scal_batched_ex_64(rocblas_handle handle, int64_t n, const void* alpha, rocblas_datatype alpha_type, void* x, rocblas_datatype x_type, int64_t incx, int64_t batch_count, rocblas_datatype execution_type);
ROCBLAS_EXPORT rocblas_status rocblas_scal_strided_batched_ex(rocblas_handle handle, rocblas_int n, const void* alpha, rocblas_datatype alpha_type, void* x, rocblas_datatype x_type, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, rocblas_datatype execution_type);
ROCBLAS_EXPORT rocblas_status rocblas_scal_strided_batched_ex_64(rocblas_handle handle, int64_t n, const void* alpha, rocblas_datatype alpha_type, void* x, rocblas_datatype x_type, int64_t incx, rocblas_stride stride_x, int64_t batch_count, rocblas_datatype execution_type);

#ifdef __cplusplus
}
#endif

#endif

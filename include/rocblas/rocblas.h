/* rookBLAS, an independent implementation of the interface of AMD's rocBLAS. Valid as C and as C++.

   Matrices are column-major, and live on the device like vectors. Scalars and the results of reductions live where the
   handle's pointer mode says. A routine comes in up to six forms:
     plain              one problem
     _batched           batch_count problems, each operand a device array of pointers
     _strided_batched   batch_count problems, each operand a pointer and a stride in elements
     ..._64             each of these with 64-bit sizes */
#ifndef ROCBLAS_H
#define ROCBLAS_H

#include "internal/rocblas-auxiliary.h"
#include "internal/rocblas-export.h"
#include "internal/rocblas-functions.h"
#include "internal/rocblas-types.h"
#include "internal/rocblas-version.h"

#if defined(__cplusplus) && __cplusplus >= 201402L && (defined(__HIPCC__) || defined(__HCC__))
namespace std {
__host__ __device__ constexpr rocblas_half real(rocblas_half h) { return h; }
}  // namespace std
#endif

#endif

/* The rocBLAS release whose interface these headers declare. */
#ifndef ROCBLAS_VERSION_H
#define ROCBLAS_VERSION_H

#define ROCBLAS_VERSION_MAJOR 5
#define ROCBLAS_VERSION_MINOR 7
#define ROCBLAS_VERSION_PATCH 0
#define ROCBLAS_VERSION_TWEAK
#define ROCBLAS_TENSILE_COMMIT_ID "", ""

#endif

/* Attributes of the public declarations. */
#ifndef ROCBLAS_EXPORT_H
#define ROCBLAS_EXPORT_H

#ifdef ROCBLAS_STATIC_DEFINE
#define ROCBLAS_EXPORT
#define ROCBLAS_NO_EXPORT
#else
#define ROCBLAS_EXPORT __attribute__((visibility("default")))
#define ROCBLAS_NO_EXPORT __attribute__((visibility("hidden")))
#endif

#ifdef ROCBLAS_NO_DEPRECATED_WARNINGS
#define ROCBLAS_DEPRECATED
#define ROCBLAS_DEPRECATED_MSG(text)
#else
#define ROCBLAS_DEPRECATED __attribute__((deprecated))
#define ROCBLAS_DEPRECATED_MSG(text) __attribute__((deprecated(text)))
#endif

#endif

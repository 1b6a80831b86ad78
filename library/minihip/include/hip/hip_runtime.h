/* minihip's runtime API and, in a file that defines kernels, the kernel language. */
#ifndef MINIHIP_HIP_RUNTIME_H
#define MINIHIP_HIP_RUNTIME_H

#include "hip_runtime_api.h"

#if defined(__CUDACC__)
#include <cuda_runtime.h>
#elif defined(MINIHIP_KERNELS)
#include "../minihip/kernel.hpp"
#endif

#endif

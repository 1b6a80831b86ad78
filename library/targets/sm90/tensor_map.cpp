#include "arch/nvidia/tensor_map.hpp"

#include "runtime/chip.hpp"
#include "runtime/error.hpp"

#ifdef ROOK_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#endif

namespace rook {

#ifdef ROOK_CUDA

TensorMap tensor_map(const TensorLayout& layout) {
  // Looked up at run time, so that the library loads on a machine without the driver.
  static const auto encode = [] {
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault, nullptr);
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  const auto type = layout.unit_bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                    : layout.unit_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                             : CU_TENSOR_MAP_DATA_TYPE_UINT64;
  const auto swizzle = layout.box_row_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B : CU_TENSOR_MAP_SWIZZLE_128B;
  const cuuint32_t box[] = {static_cast<cuuint32_t>(layout.box_row_bytes / layout.unit_bytes),
                            static_cast<cuuint32_t>(layout.box_rows), 1};
  const cuuint32_t dense[] = {1, 1, 1};
  // On an H100, the wrong one of these cost up to 10%.
  const auto promotion = layout.is_read_once ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
  CUtensorMap map;
  const auto attempt = [&] {
    return encode(&map, type, 3, layout.data, reinterpret_cast<const cuuint64_t*>(layout.sizes),
                  reinterpret_cast<const cuuint64_t*>(layout.stride_bytes), box, dense, CU_TENSOR_MAP_INTERLEAVE_NONE,
                  swizzle, promotion, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  CUresult result = encode != nullptr ? attempt() : CUDA_ERROR_NOT_FOUND;
  if (result == CUDA_ERROR_INVALID_CONTEXT) {  // a new thread has none, and only the runtime's calls give it one
    must(hipSetDevice(current_chip().device));
    result = attempt();
  }
  if (result != CUDA_SUCCESS) throw Error{rocblas_status_internal_error};
  return bits_as<TensorMap>(map);
}

#else

// Refuses what the driver would.
TensorMap tensor_map(const TensorLayout& layout) {
  const bool aligned = is_aligned(layout.data, 16) && (layout.stride_bytes[0] | layout.stride_bytes[1]) % 16 == 0;
  if (layout.data == nullptr || !aligned || layout.box_rows > 256) throw Error{rocblas_status_internal_error};
  return layout;
}

#endif

}  // namespace rook

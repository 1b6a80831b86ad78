# nvcc compiles the kernels, and minihip maps HIP's runtime onto CUDA's.

if(NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin REQUIRED)
endif()
set(CMAKE_CUDA_ARCHITECTURES OFF) # CMake 3.25 knows neither sm_90a nor nvcc's C++20
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
unset(CMAKE_CUDA_STANDARD_DEFAULT)
find_package(CUDAToolkit 12.5 REQUIRED) # the first with cudaGetDriverEntryPointByVersion

if(NOT GPU_TARGETS)
  set(GPU_TARGETS sm_80 sm_90a)
endif()

function(rook_kernel_sources)
  set(options -std=c++20 --expt-relaxed-constexpr -Xfatbin=-compress-all -Xcompiler=-Wall,-Wextra
    -Xcompiler=-Wno-missing-field-initializers,-Wno-unknown-pragmas,-fno-strict-aliasing)
  foreach(target IN LISTS GPU_TARGETS)
    if(NOT target MATCHES "^sm_([0-9]+)([af]?)$")
      message(FATAL_ERROR "GPU_TARGETS has '${target}', but cuda's targets look like sm_80 or sm_90a")
    endif()
    set(virtual compute_${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    list(APPEND options -gencode=arch=${virtual},code=${target})
    if(NOT CMAKE_MATCH_2) # later GPUs can compile this target's PTX
      list(APPEND options -gencode=arch=${virtual},code=${virtual})
    endif()
  endforeach()
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA COMPILE_OPTIONS "${options}")
endfunction()

add_subdirectory(library/minihip)

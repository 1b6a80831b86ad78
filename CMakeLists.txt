cmake_minimum_required(VERSION 3.25)

set(ROOK_BACKEND host CACHE STRING "Where kernels run: amd, cuda or host")
set(GPU_TARGETS "" CACHE STRING "The chips to compile for, such as gfx942 or sm_90a; empty for the back end's default")
set(ROCBLAS_ABI "" CACHE STRING "The rocBLAS ABI, 4 or 5; empty for 5, or on amd for the one that goes with HIP")
set(ROOK_SANITIZE "" CACHE STRING "Sanitizers for CPU code, such as address,undefined")
option(ROOK_WERROR "Treat warnings as errors" OFF)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug")

if(NOT ROOK_BACKEND MATCHES "^(amd|cuda|host)$")
  message(FATAL_ERROR "ROOK_BACKEND is '${ROOK_BACKEND}', but must be amd, cuda or host")
endif()
if(ROOK_BACKEND STREQUAL "amd")
  include(cmake/amd-compiler.cmake)
endif()

project(rookBLAS VERSION 0.1.0 DESCRIPTION "A drop-in replacement for rocBLAS" LANGUAGES C CXX)
option(ROOK_CLIENTS "Build the benchmark, the tests and the samples" ${PROJECT_IS_TOP_LEVEL})

enable_testing()
include(cmake/common.cmake)
include(cmake/${ROOK_BACKEND}.cmake) # defines rook_kernel_sources(), and sees to the target hip::host

add_subdirectory(library)
if(ROOK_CLIENTS)
  add_subdirectory(clients)
  add_subdirectory(clients/samples)
endif()
include(cmake/install.cmake)

# clang compiles the kernels as HIP, for AMD's own runtime. CMake's HIP language cannot find Debian's layout of it.

find_library(HIP_LIBRARY amdhip64 HINTS ${HIP_ROOT}/lib ${HIP_ROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE} REQUIRED)
string(REGEX MATCH "^[0-9]+" clang ${CMAKE_CXX_COMPILER_VERSION})
find_path(HIP_BITCODE ocml.bc REQUIRED HINTS ${HIP_ROOT} PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode
  lib/llvm-${clang}/lib/clang/${clang}/amdgcn/bitcode)

add_library(hip::host SHARED IMPORTED)
set_target_properties(hip::host PROPERTIES IMPORTED_LOCATION ${HIP_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${HIP_ROOT}/include INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__
  INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined) # an unpacked runtime comes without the libraries it needs

file(STRINGS ${HIP_ROOT}/include/hip/hip_version.h hip_6 REGEX "define HIP_VERSION_MAJOR 6")
if(hip_6 AND NOT ROCBLAS_ABI)
  set(ROCBLAS_ABI 4)
endif()

if(NOT GPU_TARGETS)
  set(GPU_TARGETS gfx942)
endif()

# Runtimes before HIP 7 cannot unpack clang 22's default format.
list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env COMPRESSED_BUNDLE_FORMAT_VERSION=2)

function(rook_kernel_sources)
  list(TRANSFORM GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE targets)
  set(options -xhip ${targets} --offload-compress -fno-strict-aliasing
    --rocm-path=${HIP_ROOT} --rocm-device-lib-path=${HIP_BITCODE})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${options}")
endfunction()

# clang compiles the kernels as HIP, for AMD's own runtime. CMake's HIP language cannot find Debian's layout of it.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "The amd back end needs amdclang++, hipcc or clang++ as the C++ compiler, not ${CMAKE_CXX_COMPILER}")
endif()

find_library(HIP_LIBRARY amdhip64 HINTS ${HIP_ROOT}/lib ${HIP_ROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE} REQUIRED)
string(REGEX MATCH "^[0-9]+" clang ${CMAKE_CXX_COMPILER_VERSION})
file(GLOB of_any_llvm ${HIP_ROOT}/lib/llvm-*/lib/clang/*) # clang reads the bitcode of older versions too
find_path(HIP_BITCODE ocml.bc REQUIRED PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode
  HINTS ${HIP_ROOT} ${HIP_ROOT}/lib/llvm-${clang}/lib/clang/${clang} ${of_any_llvm})

if(NOT TARGET hip::host) # a parent project may have found HIP already
  add_library(hip::host SHARED IMPORTED GLOBAL)
  set_target_properties(hip::host PROPERTIES IMPORTED_LOCATION ${HIP_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${HIP_ROOT}/include INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__
    INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined) # an unpacked runtime comes without the libraries it needs
endif()

file(READ ${HIP_ROOT}/include/hip/hip_version.h header)
string(REGEX REPLACE ".*define HIP_VERSION_MAJOR ([0-9]+).*define HIP_VERSION_MINOR ([0-9]+).*" "\\1.\\2" hip "${header}")
string(REGEX MATCH "^[0-9]+" ROOK_HIP_MAJOR ${hip})
if(hip VERSION_LESS 6.2)
  message(FATAL_ERROR "${HIP_ROOT} has HIP ${hip}, but rookBLAS needs 6.2 or later")
elseif(hip VERSION_LESS 7 AND NOT ROCBLAS_ABI)
  set(ROCBLAS_ABI 4)
endif()

# The default leaves out what the runtime could not load.
if(GPU_TARGETS)
  string(REGEX MATCHALL "[^;, ]+" ROOK_AMD_TARGETS "${GPU_TARGETS}")
elseif(hip VERSION_LESS 6.4)
  list(FILTER ROOK_AMD_TARGETS EXCLUDE REGEX "gfx950|generic")
elseif(hip VERSION_LESS 7)
  list(FILTER ROOK_AMD_TARGETS EXCLUDE REGEX "gfx950|gfx9-4-generic")
endif()
foreach(target IN LISTS ROOK_AMD_TARGETS)
  if(NOT target MATCHES "^gfx[0-9]")
    message(FATAL_ERROR "GPU_TARGETS has '${target}', but amd's targets look like gfx942 or gfx11-generic")
  endif()
endforeach()
message(STATUS "HIP ${hip}, for ${ROOK_AMD_TARGETS}")

set(kernel_options -xhip --rocm-path=${HIP_ROOT} --rocm-device-lib-path=${HIP_BITCODE}
  -fno-strict-aliasing -fno-gpu-flush-denormals-to-zero
  -Wno-for-loop-analysis # it misses what a lambda changes
  -Xarch_device -mllvm=-inline-threshold=100000 # a lambda that stays a call takes its captures to memory
  -Xoffload-linker --discard-all # ten local symbols repeat each kernel's long name
  -Xarch_device -mllvm=-amdgpu-dpp-combine=false # it has made instructions that do not exist
  -fno-slp-vectorize # its pairs of registers cost more moves than they save
  -ffp-contract=on # more freedom makes dot-product instructions, which flush subnormals
  -mcumode)        # keeps a block on one of RDNA's paired compute units, next to its LDS
list(TRANSFORM ROOK_AMD_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE targets)
list(APPEND kernel_options ${targets})
if(ROOK_AMD_TARGETS MATCHES generic)
  list(APPEND kernel_options -mcode-object-version=6)
else()
  list(APPEND kernel_options -mcode-object-version=5) # runtimes before 6.3 know no later one
endif()

# HIP 6's headers use a macro that clang 22 has dropped.
if(hip VERSION_LESS 7 AND clang GREATER_EQUAL 22)
  list(APPEND kernel_options --include=${CMAKE_CURRENT_LIST_DIR}/hip6-wave-size.h)
endif()

# The comgr that comes with HIP 6 may cache all compressed bundles under one key, and then loads the wrong one.
if(hip VERSION_GREATER_EQUAL 7)
  list(APPEND kernel_options --offload-compress)
endif()

# Format 2 is the one that every such runtime unpacks. ccache cannot see which headers went into a compressed bundle, and
# in its direct mode would return stale objects.
list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env COMPRESSED_BUNDLE_FORMAT_VERSION=2 HIP_COMPILE_CXX_AS_HIP=0 CCACHE_NODIRECT=1)

function(rook_kernel_sources)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${kernel_options}")
endfunction()

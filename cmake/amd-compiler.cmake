# Finds HIP and a clang that compiles it. This has to come before project().

# An installed HIP wins over the copy that tools/fetch-hip unpacks, unless it is as old as Debian 12's.
set(cache $ENV{XDG_CACHE_HOME})
if(NOT cache)
  set(cache $ENV{HOME}/.cache)
endif()
set(places ${cache}/rookblas/hip/usr /usr)
if(EXISTS /usr/include/hip/hip_version.h)
  file(STRINGS /usr/include/hip/hip_version.h is_recent REGEX "define HIP_VERSION_MAJOR [6-9]")
  if(is_recent)
    list(REVERSE places)
  endif()
endif()
find_path(HIP_ROOT include/hip/amd_detail/amd_hip_runtime.h NO_DEFAULT_PATH
  PATHS ENV ROCM_PATH /opt/rocm ${places} DOC "The prefix of HIP's headers and runtime")
if(NOT HIP_ROOT)
  message(FATAL_ERROR "HIP was not found. Install ROCm, set HIP_ROOT, or on Debian run tools/fetch-hip.")
endif()

set(ENV{HIP_COMPILE_CXX_AS_HIP} 0) # in case the compiler is hipcc: only kernel files are HIP

if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES amdclang++ clang++-22 clang++ HINTS ${HIP_ROOT}/bin ${HIP_ROOT}/llvm/bin REQUIRED)
endif()

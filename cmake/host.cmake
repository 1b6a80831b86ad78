# Kernels are ordinary C++ that minihip runs on CPU threads.

include(CheckCXXSourceRuns)

# Unoptimised kernels are too slow to test with.
add_compile_options($<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O2>)

check_cxx_source_runs([[
  int main() {
    return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
  }]] ROOK_HOST_AVX2) # every such CPU has F16C too

# ThreadSanitizer knows neither fibers nor a kernel's fences, so it watches only the code around kernels.
if(ROOK_SANITIZE STREQUAL "thread")
  set(ROOK_FIBER_OPTIONS -fno-sanitize=thread)
endif()

function(rook_kernel_sources)
  # Contraction is off so that results do not depend on the compiler: kernels call fma where they mean it.
  set(options -fno-strict-aliasing -Wno-unknown-pragmas -ffp-contract=off ${ROOK_FIBER_OPTIONS})
  if(ROOK_HOST_AVX2)
    list(APPEND options -mfma -mf16c -mavx2)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES
    LANGUAGE CXX COMPILE_DEFINITIONS MINIHIP_KERNELS COMPILE_OPTIONS "${options}")
endfunction()

add_subdirectory(library/minihip)

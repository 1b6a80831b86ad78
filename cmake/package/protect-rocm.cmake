# minihip goes by HIP's names. So it must stay out of ROCm's prefix, and out of those that every program searches.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" REALPATH)
file(GLOB runtimes "${prefix}/lib*/libamdhip64.so*" "${prefix}/lib/*/libamdhip64.so*")
foreach(runtime IN LISTS runtimes)
  get_filename_component(runtime "${runtime}" REALPATH)
  if(NOT runtime MATCHES "/libminihip.so$")
    set(holds_rocm TRUE)
  endif()
endforeach()
if(holds_rocm OR prefix MATCHES "^(/|/usr|/usr/local|/opt/rocm[^/]*)$")
  message(FATAL_ERROR "In ${prefix}, this back end's HIP runtime would hide ROCm's. "
    "Install into a folder of its own, such as with --prefix /opt/rookblas.")
endif()

# Each sample checks its own result, so it is a test too.
foreach(source sscal.c sgemm.cpp)
  cmake_path(GET source STEM name)
  add_executable(sample-${name} ${source})
  target_link_libraries(sample-${name} PRIVATE roc::rocblas hip::host)
  add_test(NAME sample-${name} COMMAND sample-${name})
endforeach()

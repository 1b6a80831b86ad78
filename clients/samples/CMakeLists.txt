# A project of its own, which is also part of rookBLAS's build:
#   cmake -B build -DCMAKE_PREFIX_PATH=/opt/rookblas && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(rocblas-samples LANGUAGES C CXX)

if(NOT TARGET roc::rocblas)
  find_package(rocblas REQUIRED)
  find_package(hip REQUIRED)
endif()

# Each sample checks its own result, so it is a test too.
enable_testing()
foreach(source sscal.c sgemm.cpp)
  cmake_path(GET source STEM name)
  add_executable(sample-${name} ${source})
  target_link_libraries(sample-${name} PRIVATE roc::rocblas hip::host)
  add_test(NAME sample-${name} COMMAND sample-${name})
endforeach()

find_package(GTest REQUIRED)
rook_kernel_sources(kernel_test.hip)
add_executable(minihip-kernel-test kernel_test.hip)
target_link_libraries(minihip-kernel-test PRIVATE hip::host GTest::gtest_main)

foreach(chip cpu sm_90 gfx942)
  add_test(NAME minihip-kernels-${chip} COMMAND minihip-kernel-test)
  set_tests_properties(minihip-kernels-${chip} PROPERTIES ENVIRONMENT MINIHIP_CHIP=${chip} TIMEOUT 300)
endforeach()

# rocblas-bench and rocblas-test. Besides rocBLAS and HIP they load only OpenBLAS and, on cuda, cuBLAS.

set(BLA_VENDOR OpenBLAS)
find_package(BLAS REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(Python3 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED) # static if possible: its SONAME varies by distribution

set(generator ${PROJECT_SOURCE_DIR}/tools/generate_clients.py)
add_custom_command(OUTPUT functions.cpp COMMAND Python3::Interpreter -B ${generator} functions.cpp
  DEPENDS ${generator} ${PROJECT_SOURCE_DIR}/tools/table.py ${PROJECT_SOURCE_DIR}/library/api/functions.toml)

file(GLOB_RECURSE common CONFIGURE_DEPENDS common/*.cpp)
file(GLOB bench CONFIGURE_DEPENDS bench/*.cpp)
file(GLOB tests CONFIGURE_DEPENDS test/*.cpp)

# Else the bench would hold its own copy of std::cerr, and a peer that is loaded with deep binding would find a blank one.
add_compile_options(-fPIC)

# Only the loops over elements repay the optimiser's time.
add_compile_options(-O1)
set_source_files_properties(common/element.cpp common/matrix.cpp common/trial.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(common/accuracy.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(common/device.cpp PROPERTIES COMPILE_DEFINITIONS ROOK_BACKEND_NAME="${ROOK_BACKEND}")

# An object library, because nothing refers to the routines' registrations.
add_library(rook_clients OBJECT ${common} functions.cpp)
target_include_directories(rook_clients PUBLIC .)
target_link_libraries(rook_clients PUBLIC roc::rocblas hip::host BLAS::BLAS Threads::Threads)

add_executable(rocblas-bench ${bench} bench/peers/library.cpp)
target_link_libraries(rocblas-bench PRIVATE rook_clients CLI11::CLI11 fmt::fmt-header-only ${YAML_CPP_LIBRARY} ${CMAKE_DL_LIBS})
if(ROOK_BACKEND STREQUAL "cuda")
  target_sources(rocblas-bench PRIVATE bench/peers/cublas.cpp)
  target_link_libraries(rocblas-bench PRIVATE CUDA::cublas)
else()
  target_sources(rocblas-bench PRIVATE bench/peers/none.cpp)
endif()

add_executable(rocblas-test ${tests})
target_link_libraries(rocblas-test PRIVATE rook_clients GTest::gtest ${CMAKE_DL_LIBS})
add_dependencies(rocblas-test rocblas-bench)
if(ROOK_BACKEND STREQUAL "host")
  set_source_files_properties(test/sample_test.cpp PROPERTIES COMPILE_DEFINITIONS ROOK_TEST_ON_HOST)
endif()

function(add_posed_test name chip filter)
  add_test(NAME ${name} COMMAND rocblas-test --gtest_brief=1 --gtest_filter=${filter} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "MINIHIP_CHIP=${chip};MINIHIP_DEVICES=2;OPENBLAS_NUM_THREADS=1")
endfunction()

if(ROOK_SANITIZE STREQUAL "thread")
  add_posed_test(rocblas-test-threads cpu "*Threads*:Lifetime.*:GraphMemory.*:-*ManyHandles*:*Full*")
elseif(ROOK_SANITIZE)
  # The slow tests take a quarter of an hour here, and run with `ctest -C all`. Those that count or fill memory need the
  # usual allocator.
  set(slow "*GemmPlans.*:*GemmAccuracy.*:Level2.ProductsNeed*:Level3.Large*:*LinesReplay")
  add_posed_test(rocblas-test-sm_90 sm_90 -${slow}:*ManyHandles*:*Full*:SampleCoverage.*)
  add_posed_test(rocblas-test-sm_90-plans sm_90 "*GemmPlans.Unmapped*")
  add_posed_test(rocblas-test-gfx942 gfx942 "Random.*:*Unmapped*:GraphMemory.*:-*Full*")
  add_posed_test(rocblas-test-sm_90-slow sm_90 ${slow} CONFIGURATIONS all)
elseif(ROOK_BACKEND STREQUAL "host")
  foreach(chip cpu sm_90 gfx942)
    add_posed_test(rocblas-test-${chip} ${chip} -SampleCoverage.*)
  endforeach()
  # Most launches then take several grids.
  add_posed_test(rocblas-test-small-grids sm_90 "Random.*:Failures.*:Huge.*:Level?.*:*GemmPlans.Deep*")
  set_property(TEST rocblas-test-small-grids APPEND PROPERTY ENVIRONMENT MINIHIP_MAX_BLOCKS=3)
  # These differ from one of the above in their GEMM kernels alone. `ctest -C all` runs the other tests on them too.
  set(engine "*GemmPlans.*:GemmFaults.*")
  foreach(chip sm_80 gfx906 gfx908 gfx90a gfx950 gfx1100 gfx1201)
    add_posed_test(rocblas-test-${chip}-gemm ${chip} ${engine})
    add_posed_test(rocblas-test-${chip}-rest ${chip} -${engine}:SampleCoverage.* CONFIGURATIONS all)
  endforeach()
  add_posed_test(rocblas-test-chiplets MI300X "Sample.*")
  # A change of these choices must be meant, and timed.
  add_test(NAME recorded-plans COMMAND sh -c [["$0" --plan --cases "$1" | tail -n +3 | diff "$2" -]]
    $<TARGET_FILE:rocblas-bench> ${CMAKE_CURRENT_SOURCE_DIR}/bench/cases.txt ${CMAKE_CURRENT_SOURCE_DIR}/test/plans-H200.txt)
  set_tests_properties(recorded-plans PROPERTIES ENVIRONMENT MINIHIP_CHIP=H200)
  foreach(chip cpu sm_80 sm_90 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201)
    add_posed_test(rocblas-test-${chip}-sample ${chip} SampleCoverage.*)
  endforeach()
else()
  # These run under CMAKE_CROSSCOMPILING_EMULATOR, if that is set. They count free memory, and so run alone.
  add_test(NAME rocblas-test-sample COMMAND rocblas-test --gtest_brief=1 --gtest_filter=Sample.*)
  add_test(NAME rocblas-test COMMAND rocblas-test --gtest_brief=1 --gtest_filter=-Sample.*)
  set_tests_properties(rocblas-test PROPERTIES RUN_SERIAL ON)
endif()
add_test(NAME abi_is_complete
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/check_abi.py $<TARGET_FILE:rocblas> $<TARGET_FILE:rocblas-test>)

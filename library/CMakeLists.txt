find_package(fmt REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

if(NOT ROCBLAS_ABI)
  set(ROCBLAS_ABI 5)
elseif(NOT ROCBLAS_ABI MATCHES "^[45]$")
  message(FATAL_ERROR "ROCBLAS_ABI is '${ROCBLAS_ABI}', but must be 4 or 5")
endif()

# The folders of targets/ that each back end has.
set(amd_targets amd gcn cdna rdna)
set(cuda_targets sm80 sm90)
set(host_targets ${amd_targets} ${cuda_targets})
if(ROOK_SANITIZE STREQUAL "thread")
  set(host_targets amd gcn rdna) # which serve the CPU, the only chip that its tests pose as
endif()

set(folders generic ${${ROOK_BACKEND}_targets})
list(TRANSFORM folders PREPEND targets/)
list(APPEND folders kernels runtime arch)
list(TRANSFORM folders APPEND /*.[ch][pi]p)
file(GLOB_RECURSE engine CONFIGURE_DEPENDS ${folders})
file(GLOB_RECURSE api CONFIGURE_DEPENDS api/*.cpp)
set(kernels ${engine})
list(FILTER kernels INCLUDE REGEX "hip$")
rook_kernel_sources(${kernels})
list(JOIN ROOK_AMD_TARGETS "\",\"" quoted)
set_source_files_properties(runtime/chip.cpp PROPERTIES COMPILE_DEFINITIONS ROOK_AMD_TARGETS="${quoted}")

# The exports include every routine, so they depend on which routines there are.
set(generate Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/generate.py)
file(GLOB tools CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/*.py)
file(GLOB routines CONFIGURE_DEPENDS routines/*/*.hpp)
file(CONFIGURE OUTPUT routines.txt CONTENT "${routines}")
foreach(file exports rocsolver)
  add_custom_command(OUTPUT ${file}.cpp COMMAND ${generate} ${file} ${file}.cpp
    DEPENDS ${tools} api/functions.toml ${CMAKE_CURRENT_BINARY_DIR}/routines.txt)
endforeach()

# All that lies below the routines, so that tests can reach the planner too.
add_library(rook_engine OBJECT ${engine})
set_target_properties(rook_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
string(TOUPPER ROOK_${ROOK_BACKEND} backend_macro)
target_compile_definitions(rook_engine PUBLIC ${backend_macro})
target_include_directories(rook_engine PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rook_engine PUBLIC hip::host fmt::fmt-header-only $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)

add_library(rocblas SHARED exports.cpp rocsolver.cpp ${api})
add_library(roc::rocblas ALIAS rocblas)
target_include_directories(rocblas PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(rocblas PUBLIC hip::host PRIVATE rook_engine)
set_target_properties(rocblas PROPERTIES SOVERSION ${ROCBLAS_ABI} LINKER_LANGUAGE CXX)
rook_export_only(rocblas exports.map)
target_link_options(rocblas PRIVATE LINKER:-z,nodelete) # handles, queued kernels and graphs may outlive a dlclose
include(${PROJECT_SOURCE_DIR}/cmake/version.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  return() # the remaining targets and tests are for work on rookBLAS itself
endif()
add_custom_target(exports DEPENDS exports.cpp rocsolver.cpp)

# The public header is committed, so that it can be read and used without a build.
set(header ${PROJECT_SOURCE_DIR}/include/rocblas/internal/rocblas-functions.h)
add_custom_target(header COMMAND ${generate} header ${header})
add_test(NAME header_is_current COMMAND sh -c [["$0" "$1" header /dev/stdout | diff "$2" -]]
  ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/generate.py ${header})

if(ROOK_BACKEND STREQUAL "amd")
  set(check ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tools/check_code_objects.py --compiler ${CMAKE_CXX_COMPILER})
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
    list(APPEND check --allow-flat)
  endif()
  add_test(NAME code-objects COMMAND ${check} --hip ${ROOK_HIP_MAJOR} $<TARGET_FILE:rocblas>)

  rook_kernel_sources(test/planted_faults.hip)
  add_library(planted-faults MODULE test/planted_faults.hip)
  target_compile_definitions(planted-faults PRIVATE ROOK_AMD)
  target_include_directories(planted-faults PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(planted-faults PRIVATE hip::host)
  set_target_properties(planted-faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME code-objects-planted COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test/expect_planted_faults.py
    ${check} --part $<TARGET_FILE:planted-faults>)
elseif(ROOK_BACKEND STREQUAL "host" AND ROOK_CLIENTS)
  find_package(GTest REQUIRED)
  rook_kernel_sources(test/amd_test.hip)
  file(GLOB tests CONFIGURE_DEPENDS test/*_test.*)
  add_executable(engine-test ${tests})
  target_compile_definitions(engine-test PRIVATE ROOK_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/test")
  target_link_libraries(engine-test PRIVATE rook_engine GTest::gtest_main)
  add_executable(fit-costs ${PROJECT_SOURCE_DIR}/tools/fit_costs.cpp)
  target_link_libraries(fit-costs PRIVATE rook_engine)
  add_test(NAME engine COMMAND engine-test)
  set_tests_properties(engine PROPERTIES ENVIRONMENT MINIHIP_CHIP=gfx90a)
endif()

# Tells api/version.cpp what is being built. The target rocblas gets the property ROCBLAS_VERSION: the release of
# rocBLAS that it stands in for.

if(ROCBLAS_ABI EQUAL 4)
  set(rocblas_version 4.4.1)
else()
  set(version_header ${PROJECT_SOURCE_DIR}/include/rocblas/internal/rocblas-version.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
  file(READ ${version_header} text)
  string(REGEX MATCH "MAJOR ([0-9]+).*MINOR ([0-9]+).*PATCH ([0-9]+)" text "${text}")
  set(rocblas_version ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3})
endif()
set_property(TARGET rocblas PROPERTY ROCBLAS_VERSION ${rocblas_version})

# Every build looks the commit up. So does configuring, for the tools that read the sources without a build.
set(commit_header ${CMAKE_CURRENT_BINARY_DIR}/commit.hpp)
set(write_commit ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_header}
  -P ${CMAKE_CURRENT_LIST_DIR}/write-commit.cmake)
execute_process(COMMAND ${write_commit} COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(rocblas-commit COMMAND ${write_commit} BYPRODUCTS ${commit_header} COMMENT "Finding the commit" VERBATIM)
add_dependencies(rocblas rocblas-commit)

set_property(SOURCE api/version.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
set_property(SOURCE api/version.cpp PROPERTY COMPILE_DEFINITIONS ROCBLAS_ABI=${ROCBLAS_ABI}
  ROOK_ROCBLAS_VERSION="${rocblas_version}" ROOK_RELEASE="${PROJECT_NAME}-${PROJECT_VERSION}-${ROOK_BACKEND}")

find_package(Git QUIET)
if(PROJECT_IS_TOP_LEVEL AND Git_FOUND)
  add_test(NAME commit_is_found COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/commit-test
    -P ${CMAKE_CURRENT_LIST_DIR}/test-commit.cmake)
endif()

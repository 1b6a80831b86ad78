# Installs a prefix that is laid out like ROCm's and can be moved, and packs it.

include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)

# The headers as users get them: with the version that goes with the ABI, and with the Fortran module.
get_target_property(abi rocblas SOVERSION)
set(staged ${PROJECT_BINARY_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*.h)
list(REMOVE_ITEM headers rocblas/internal/rocblas-version.h)
foreach(header IN LISTS headers)
  configure_file(include/${header} ${staged}/${header} COPYONLY)
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/rocblas/internal/rocblas-version.h)
file(READ include/rocblas/internal/rocblas-version.h text)
get_target_property(rocblas_version rocblas ROCBLAS_VERSION)
string(REPLACE . ";" numbers ${rocblas_version})
set(parts MAJOR MINOR PATCH)
foreach(part number IN ZIP_LISTS parts numbers)
  string(REGEX REPLACE "${part} [0-9]+" "${part} ${number}" text "${text}")
endforeach()
file(CONFIGURE OUTPUT ${staged}/rocblas/internal/rocblas-version.h CONTENT "${text}")

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(module ${staged}/rocblas/rocblas_module.f90)
add_custom_command(OUTPUT ${module}
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/generate_fortran.py ${module}
  DEPENDS tools/generate_fortran.py tools/table.py library/api/functions.toml
    include/rocblas/internal/rocblas-auxiliary.h include/rocblas/internal/rocblas-types.h)
add_custom_target(rocblas-fortran-module DEPENDS ${module})
add_dependencies(rocblas rocblas-fortran-module)

# A parent project builds against those headers, and installs only what its programs load.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_property(TARGET rocblas PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${staged} ${staged}/rocblas)
  install(TARGETS rocblas LIBRARY NAMELINK_SKIP)
  if(TARGET minihip)
    install(TARGETS minihip)
  endif()
  return()
endif()

# Nothing searches this folder unless it is told to.
set(own_prefix /opt/rookblas)
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE ${own_prefix})
endif()

function(rook_install_package name version compatibility)
  configure_file(${templates}/${name}-config.cmake.in package/${name}-config.cmake @ONLY)
  set(stem ${PROJECT_BINARY_DIR}/package/${name}-config)
  write_basic_package_version_file(${stem}-version.cmake VERSION ${version} COMPATIBILITY ${compatibility})
  install(FILES ${stem}.cmake ${stem}-version.cmake DESTINATION lib/cmake/${name})
endfunction()

if(TARGET minihip)
  install(SCRIPT ${templates}/protect-rocm.cmake) # the first rule, so that a refusal leaves nothing behind
  set_property(TARGET minihip PROPERTY EXPORT_NAME host)
  install(TARGETS minihip EXPORT hip-targets LIBRARY DESTINATION lib INCLUDES DESTINATION include)
  install(EXPORT hip-targets NAMESPACE hip:: DESTINATION lib/cmake/hip)
  install(DIRECTORY library/minihip/include/ DESTINATION include)
  rook_install_package(hip 7.0.0 AnyNewerVersion)
  foreach(alias libamdhip64.so libamdhip64.so.6 libamdhip64.so.7)
    file(CREATE_LINK libminihip.so ${PROJECT_BINARY_DIR}/package/${alias} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/package/${alias} DESTINATION lib)
  endforeach()
  set(hip_search [[PATHS "${CMAKE_CURRENT_LIST_DIR}/../hip" NO_DEFAULT_PATH]])
else()
  set(hip_search "HINTS ENV ROCM_PATH \"${HIP_ROOT}\"")
  cmake_path(GET HIP_LIBRARY PARENT_PATH hip_folder)
  set(hip_cflags " -I${HIP_ROOT}/include -D__HIP_PLATFORM_AMD__")
  set(hip_libs " -L${hip_folder}")
endif()

install(TARGETS rocblas EXPORT rocblas-targets LIBRARY DESTINATION lib INCLUDES DESTINATION include include/rocblas)
install(EXPORT rocblas-targets NAMESPACE roc:: DESTINATION lib/cmake/rocblas)
install(DIRECTORY ${staged}/ DESTINATION include)
rook_install_package(rocblas ${rocblas_version} SameMajorVersion)
configure_file(${templates}/rocblas.pc.in package/rocblas.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/rocblas.pc DESTINATION lib/pkgconfig)

install(FILES LICENSE DESTINATION share/doc/rookblas)
install(DIRECTORY docs clients/samples DESTINATION share/doc/rookblas USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
if(ROOK_CLIENTS)
  install(TARGETS rocblas-bench rocblas-test RUNTIME DESTINATION bin OPTIONAL)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME rookblas)
set(CPACK_PACKAGE_FILE_NAME rookblas-${PROJECT_VERSION}-${ROOK_BACKEND}-abi${abi}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT rookBLAS)
set(CPACK_PACKAGE_DESCRIPTION "Built for the ${ROOK_BACKEND} back end. Programs use it only when pointed at ${own_prefix}.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/package/cpack.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} @ONLY CONTENT [[
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PACKAGING_INSTALL_PREFIX @own_prefix@)
endif()
]])
include(CPack)

# Settings for every target and back end.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ROOK_WERROR})

# bin/ and lib/ can be moved together, from the build tree or from an installation.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON) # else CMake pads the path with empty entries, which mean the current folder

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
# clang finds deprecated calls inside libstdc++ 12's own stable algorithms. g++ still checks ours.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>") # a parent project may have chosen no build type
if(ROOK_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${ROOK_SANITIZE};-fno-sanitize-recover=all;-O1;-g1>")
  # A C caller may pass any value as an enumerator, and gets a status. Only -fstrict-enums would make that unsafe.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=enum>)
  add_link_options(-fsanitize=${ROOK_SANITIZE})
endif()

# What `amd` is built for by default, and what `host` poses as having been built for.
set(ROOK_AMD_TARGETS gfx906 gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201
  gfx9-generic gfx9-4-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic)

# Makes a shared library export what a version script lists, and nothing else.
function(rook_export_only target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  if(NOT ROOK_SANITIZE) # clang leaves a sanitizer's symbols for the program to define
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

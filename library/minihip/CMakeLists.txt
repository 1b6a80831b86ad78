file(GLOB sources CONFIGURE_DEPENDS common/*.cpp ${ROOK_BACKEND}/*.cpp)
add_library(minihip SHARED ${sources})
add_library(hip::host ALIAS minihip)
target_include_directories(minihip PUBLIC include PRIVATE .)
rook_export_only(minihip exports.map)

# The library's own calls must not land in another HIP runtime of the process, and its threads outlive a dlclose.
target_link_options(minihip PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

if(ROOK_BACKEND STREQUAL "cuda")
  target_link_libraries(minihip PRIVATE CUDA::cudart_static)
else()
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
  find_package(Threads REQUIRED)
  target_link_libraries(minihip PRIVATE Boost::context Threads::Threads)
  if(ROOK_CLIENTS)
    add_subdirectory(test)
  endif()
endif()

install(TARGETS minihip)
install(DIRECTORY include/ TYPE INCLUDE)

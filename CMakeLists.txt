cmake_minimum_required(VERSION 3.22)
project(tyto VERSION 0.1.0 DESCRIPTION "Tests Mersenne numbers on GPUs for GIMPS" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(TYTO_TESTS "Build the tests" OFF)
option(TYTO_WERROR "Treat compiler warnings as errors" OFF)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TYTO_WERROR}>:-Werror>)
# Everything but the C library and the OpenCL ICD loader is linked in, so the program runs where it is copied.
add_link_options(-static-libstdc++ -static-libgcc)

include(tools/cmake/dependencies.cmake)
add_subdirectory(src)
add_subdirectory(tools)
if(TYTO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

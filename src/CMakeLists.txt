# One library per folder. A folder includes only the folders that it links.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  add_library(tyto_${name} STATIC ${sources})
  target_include_directories(tyto_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(tyto_${name} PUBLIC ${ARGN})
  target_precompile_headers(tyto_${name} PRIVATE <algorithm> <chrono> <filesystem> <functional> <future> <map>
                            <optional> <string> <vector> <fmt/format.h> <gmpxx.h>)
endfunction()

add_layer(support fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS} archive::nettle archive::z)
add_layer(engine tyto_support archive::gmpxx)
add_layer(formats tyto_engine nlohmann_json::nlohmann_json)
add_layer(primality tyto_formats)
add_layer(factoring tyto_primality archive::primesieve)
add_layer(opencl tyto_support OpenCL::OpenCL nlohmann_json::nlohmann_json)
target_precompile_headers(tyto_opencl PRIVATE opencl/api.h)
add_layer(transform tyto_engine tyto_opencl)
add_layer(tune tyto_transform)
add_layer(app tyto_factoring tyto_tune)
target_compile_definitions(tyto_app PRIVATE TYTO_VERSION="${PROJECT_VERSION}")

add_executable(tyto app/main.cpp)
target_link_libraries(tyto tyto_app)
set_target_properties(tyto PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/kernels.inc)
set(embedder ${PROJECT_SOURCE_DIR}/tools/cmake/embed_kernels.cmake)
add_custom_command(OUTPUT ${embedded} DEPENDS ${kernels} ${embedder}
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${embedded} -P ${embedder})
add_custom_target(embedded_kernels DEPENDS ${embedded})
target_sources(tyto_transform PRIVATE ${embedded})
target_include_directories(tyto_transform PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

if(MINGW)
  target_sources(tyto PRIVATE ${PROJECT_SOURCE_DIR}/tools/packaging/windows.rc)
endif()

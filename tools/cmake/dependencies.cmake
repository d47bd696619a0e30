find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Defines the target archive::NAME for the static library libNAME.a.
function(find_archive name)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  add_library(archive::${name} STATIC IMPORTED)
  set_target_properties(archive::${name} PROPERTIES IMPORTED_LOCATION ${${name}_ARCHIVE})
endfunction()

foreach(name gmp gmpxx nettle z primesieve)
  find_archive(${name})
endforeach()
target_link_libraries(archive::gmpxx INTERFACE archive::gmp)

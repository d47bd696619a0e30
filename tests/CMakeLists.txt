find_package(GTest REQUIRED)

set(TYTO_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Optional folder with known/ and samples/")

# The folders mirror those of src. Each is one program, NAME_tests, and helpers that several share are in tests/helpers.
function(add_folder_tests name folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_tests tyto_${library} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_tests PRIVATE TYTO_SHARED_DIR="${TYTO_SHARED_DIR}")
  target_compile_options(${name}_tests PRIVATE -O0)
  if(name STREQUAL support)
    target_precompile_headers(support_tests PRIVATE <filesystem> <fmt/format.h> <gmock/gmock.h> <gmpxx.h>
                              <gtest/gtest.h> <nlohmann/json.hpp>)
  else()
    target_precompile_headers(${name}_tests REUSE_FROM support_tests)
  endif()
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

foreach(name support engine formats methods tasks worktodo)
  add_folder_tests(${name} ${name} ${name})
endforeach()
foreach(name prp lucas_lehmer pm1 ecm trial_factoring)
  add_folder_tests(${name} methods/${name} methods)
endforeach()
add_folder_tests(commands app/commands commands)

# The tests that open devices or start processes need the dynamic linker and the signals of Linux.
if(UNIX)
  # The stand-in OpenCL layer comes before the ICD loader in the tests that open devices.
  file(GLOB sources CONFIGURE_DEPENDS stand_in/*.cpp)
  add_library(opencl_stand_in SHARED ${sources})
  target_include_directories(opencl_stand_in PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(opencl_stand_in PRIVATE -Wl,--no-as-needed OpenCL::OpenCL ${CMAKE_DL_LIBS})
  # Preloading also puts it into the linker that PoCL starts, which has no sanitizer's runtime.
  target_compile_options(opencl_stand_in PRIVATE -fno-sanitize=all)
  target_link_options(opencl_stand_in PRIVATE -fno-sanitize=all -Wl,--exclude-libs,ALL)
  target_compile_definitions(opencl_stand_in INTERFACE TYTO_STAND_IN_LIBRARY="$<TARGET_FILE:opencl_stand_in>")
  add_folder_tests(opencl gpu/opencl gpu)
  add_folder_tests(transform gpu/transform gpu)
  add_folder_tests(tuning gpu/tuning gpu)
  add_folder_tests(gpu_trial_factoring gpu/trial_factoring gpu)
  add_folder_tests(gpu gpu gpu)
  add_folder_tests(app app app)
  add_folder_tests(scheduler scheduler app)  # for its flags
  target_sources(scheduler_tests PRIVATE app/memory_disk.cpp)
  foreach(name opencl transform tuning gpu_trial_factoring gpu app scheduler)
    target_link_libraries(${name}_tests opencl_stand_in)
  endforeach()

  target_link_libraries(gpu_trial_factoring_tests tyto_methods)  # for the host's search

  # A library with nothing but the name of a GPU driver.
  file(CONFIGURE OUTPUT empty_driver.cpp CONTENT "")
  add_library(empty_driver MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty_driver.cpp)
  target_link_options(empty_driver PRIVATE -Wl,-soname,libnvidia-opencl.so.1)
  add_dependencies(opencl_tests empty_driver)
  target_compile_definitions(opencl_tests PRIVATE TYTO_EMPTY_DRIVER="$<TARGET_FILE:empty_driver>")

  add_library(mock_nvml MODULE mock_nvml/nvml.cpp)
  set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY mock_nvml)

  foreach(name app scheduler)
    add_dependencies(${name}_tests tyto mock_nvml)
    target_compile_definitions(${name}_tests PRIVATE TYTO_PROGRAM="$<TARGET_FILE:tyto>"
                               TYTO_MOCK_NVML="$<TARGET_FILE_DIR:mock_nvml>"
                               TYTO_EXAMPLE_HOOK="${PROJECT_SOURCE_DIR}/tools/on_event.py"
                               TYTO_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache"
                               TYTO_STORED_WORK="${CMAKE_CURRENT_SOURCE_DIR}/app/stored")
  endforeach()

  add_test(NAME scripts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tools/scripts_test.sh ${PROJECT_BINARY_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/manual_test.py $<TARGET_FILE:tyto>)
  find_program(CHROMIUM chromium)
  if(CHROMIUM)
    add_test(NAME page COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/page/browser_test.py $<TARGET_FILE:tyto> ${CHROMIUM})
  endif()

  target_compile_definitions(tuning_tests PRIVATE TYTO_TIMINGS="${PROJECT_SOURCE_DIR}/tools/timings.tsv")
  include(gpu/vendor_compilers.cmake)

  add_test(NAME real_gpu CONFIGURATIONS gpu COMMAND gpu_tests --gtest_also_run_disabled_tests --gtest_filter=*RealGpu*)
  set_tests_properties(real_gpu PROPERTIES LABELS gpu)

  # Building kernels takes most of the time, so these start first.
  set_tests_properties(transform gpu PROPERTIES COST 100)

  find_program(OCLGRIND oclgrind)
  if(OCLGRIND)
    # Oclgrind does not know that a receipt orders two groups, so where groups wait it checks local memory alone.
    set(races_WaitFree "data race")
    set(races_Waiting "data race at local")
    set(races_Preloading ${races_Waiting})
    set(races_ReadingAhead ${races_Waiting})
    set(races_Stage2 "data race")
    set(races_Batch "data race")
    foreach(path WaitFree Waiting Preloading ReadingAhead Stage2 Batch)
      add_test(NAME oclgrind_${path} COMMAND ${OCLGRIND} --data-races --max-errors 100000 $<TARGET_FILE:transform_tests>
                                             --gtest_also_run_disabled_tests --gtest_filter=*UnderOclgrind.${path})
      set_tests_properties(oclgrind_${path} PROPERTIES
                           FAIL_REGULAR_EXPRESSION "${races_${path}}|Invalid (read|write)|divergence")
    endforeach()
  endif()
endif()

# tools/sanitize.sh builds and runs this.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_executable(fuzz_parsers EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_parsers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz_parsers tyto_app -fsanitize=fuzzer)

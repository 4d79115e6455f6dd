pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

include(skips/AddTest.cmake)
add_subdirectory(gpu)

# Tests and specimens fit callback signatures, and ignore most of what those pass.
add_compile_options(-Wno-unused-parameter)

add_library(test-support STATIC support/shell.c)
target_include_directories(test-support PUBLIC support .)
target_compile_definitions(test-support PUBLIC BUILD_DIR="${PROJECT_BINARY_DIR}"
                           SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test-support PUBLIC layer-cli PkgConfig::cmocka)

# Plug-ins. Their faults are for convrig's guards to find, so the sanitizers must not find them first.

function(add_test_library name type)
  add_library(${name} ${type} ${ARGN})
  target_link_libraries(${name} PRIVATE convrig::headers m)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY plugins)
endfunction()

file(GLOB zoo_sources CONFIGURE_DEPENDS zoo/*.c)
add_test_library(zoo-objects OBJECT ${zoo_sources})
add_test_library(zoo MODULE $<TARGET_OBJECTS:zoo-objects>)

add_test_library(example-kernel OBJECT ${PROJECT_SOURCE_DIR}/examples/plain_nchw.c)
target_compile_definitions(example-kernel PRIVATE convrig_backend_at=example_backend_at)
add_test_library(unruly MODULE plugins/unruly.c $<TARGET_OBJECTS:example-kernel>)
add_test_library(blocked-example MODULE ${PROJECT_SOURCE_DIR}/examples/blocked_5d.c)
add_test_library(host-device MODULE plugins/host_device.c)

# Tests. Those labelled `long` repeat others on many more shapes, or build whole projects.

file(GLOB test_sources CONFIGURE_DEPENDS unit/test_*.c cli/test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test-support)
  string(REPLACE "test_" "" name ${program})
  if(NOT name STREQUAL zoo)
    convrig_add_test(${name} ${program})
  endif()
endforeach()
target_link_libraries(test_rule PRIVATE zoo-objects)
target_link_libraries(test_zoo PRIVATE zoo-objects)
if(NOT CONVRIG_SANITIZE)
  target_compile_definitions(test_cpu_backends PRIVATE MAY_HAVE_ONEDNN)
endif()

foreach(share RANGE 4)
  convrig_add_test(zoo-wrong-${share} test_zoo wrong ${share} 5)
  convrig_add_test(zoo-right-${share} test_zoo right ${share} 5)
  set_tests_properties(zoo-right-${share} PROPERTIES LABELS long COST 100)
  if(share GREATER 0)
    set_tests_properties(zoo-wrong-${share} PROPERTIES LABELS long)
  endif()
endforeach()
convrig_add_test(edge-cpu convrig verify edge --backend cpu-im2col --backend cpu-direct
                 --backend cpu-winograd:transform=always)
set_tests_properties(install edge-cpu im2col long_sums PROPERTIES LABELS long COST 100)

foreach(name exchange torch_example)
  convrig_add_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CONVRIG=$<TARGET_FILE:convrig>)
endforeach()

set_tests_properties(torch_example PROPERTIES LABELS long)

# Folders with rules of their own.
file(GLOB folder_rules CONFIGURE_DEPENDS */tests.cmake)
foreach(rules IN LISTS folder_rules)
  include(${rules})
endforeach()
convrig_check_tests()

# Benchmarks. The docs give their commands beside the figures.

pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
add_test_library(whole-image MODULE benchmarks/whole_image.c)
target_link_libraries(whole-image PRIVATE PkgConfig::openblas)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(reference-speed benchmarks/reference_speed.c)
  target_link_libraries(reference-speed PRIVATE layer-cli OpenMP::OpenMP_C)
endif()

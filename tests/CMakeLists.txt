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
add_test_library(3d-example MODULE ${PROJECT_SOURCE_DIR}/examples/plain_3d.c)
add_test_library(host-device MODULE plugins/host_device.c)
add_test_library(branchy MODULE plugins/branchy.c)
add_test_library(virtual-clock MODULE plugins/virtual_clock.c)

# FOLDER/test_NAME.c or .py is the test FOLDER-NAME. The first folders are the harness's layers.

foreach(folder base model config import tensor check runner timing results render session cli
               reference cpu scripts)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/test_*.c ${folder}/test_*.py)
  foreach(source IN LISTS sources)
    get_filename_component(stem ${source} NAME_WE)
    string(REPLACE test_ ${folder}- name ${stem})
    if(source MATCHES "\\.c$")
      add_executable(test-${name} ${source})
      target_link_libraries(test-${name} PRIVATE test-support ${CMAKE_DL_LIBS})
      if(NOT name STREQUAL check-zoo)
        convrig_add_test(${name} test-${name})
      endif()
    elseif(NOT folder STREQUAL import) # which chooses its own Python
      convrig_add_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/support/python.sh ${source})
      set_tests_properties(${name} PROPERTIES ENVIRONMENT CONVRIG=$<TARGET_FILE:convrig>)
    endif()
  endforeach()
endforeach()
target_link_libraries(test-check-bound PRIVATE zoo-objects)
target_link_libraries(test-check-zoo PRIVATE zoo-objects)
target_link_libraries(test-cpu-gradient PRIVATE gradient-parts)
target_link_libraries(test-cpu-split PRIVATE cpu-parts)
if(NOT CONVRIG_SANITIZE)
  target_compile_definitions(test-cpu-backends PRIVATE MAY_HAVE_ONEDNN)
endif()
# Many more threads than cores would spin on one another.
set_tests_properties(cpu-fastest cpu-gradient cpu-shapes cpu-split
                     PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

foreach(shard RANGE 4)
  convrig_add_test(zoo-wrong-${shard} test-check-zoo wrong ${shard} 5)
  convrig_add_test(zoo-right-${shard} test-check-zoo right ${shard} 5)
  set_tests_properties(zoo-right-${shard} PROPERTIES LABELS long COST 100)
  set_tests_properties(zoo-wrong-${shard} PROPERTIES LABELS long)
endforeach()
convrig_add_test(zoo-activated test-check-zoo activated 0 1)
set_tests_properties(zoo-activated PROPERTIES LABELS long)
# In parts, by the sections' first letters, so that they run side by side.
foreach(letters 0-f g-s t-z)
  convrig_add_test(cpu-edge-${letters} convrig verify edge --backend cpu-im2col --backend cpu-direct
                   --backend cpu-winograd:transform=always --filter "[${letters}]*"
                   --exclude cover/* --exclude sequence/* --exclude real/*)
  set_tests_properties(cpu-edge-${letters} PROPERTIES LABELS long COST 100)
endforeach()
foreach(shard 0 1)
  convrig_add_test(cpu-edge-generated-${shard} convrig verify edge --backend cpu-direct --dtype f32
                   --backend cpu-winograd:transform=always --filter cover/* --filter real/* --shard ${shard}/2)
  set_tests_properties(cpu-edge-generated-${shard} PROPERTIES LABELS long COST 100)
endforeach()
convrig_add_test(scripts-slurm ${CMAKE_CURRENT_SOURCE_DIR}/scripts/slurm.sh)
set_tests_properties(scripts-slurm PROPERTIES ENVIRONMENT CONVRIG=$<TARGET_FILE:convrig>)

# Those labelled `long` repeat others on many more shapes, start very many processes, or build whole
# projects. CI runs them in the release build alone.
set_tests_properties(scripts-install cpu-im2col check-long_sums PROPERTIES LABELS long COST 100)
set_tests_properties(scripts-slurm scripts-nightly PROPERTIES LABELS long COST 200)
set_tests_properties(runner-torch_example render-page session-merged_code config-edge_coverage
                     session-fuzz session-known session-traits session-volumes runner-emu_guards
                     check-checksum_commands check-checksum_zoo cli-trial_options
                     PROPERTIES LABELS long)
if(CONVRIG_SANITIZE) # enough of two of them to reach their code
  convrig_add_test(zoo-wrong-short test-check-zoo wrong 0 15)
  convrig_add_test(session-fuzz-short ${CMAKE_CURRENT_SOURCE_DIR}/support/python.sh
                   ${CMAKE_CURRENT_SOURCE_DIR}/session/test_fuzz.py
                   -k never_ran -k source_line -k prepare_takes -k run_out)
  set_tests_properties(session-fuzz-short PROPERTIES ENVIRONMENT CONVRIG=$<TARGET_FILE:convrig>)
endif()

# Folders with rules of their own.
file(GLOB folder_rules CONFIGURE_DEPENDS */tests.cmake)
foreach(rules IN LISTS folder_rules)
  include(${rules})
endforeach()
convrig_check_tests()

# Benchmarks. The docs give their commands beside the figures.

if(TARGET onednn-parts)
  add_executable(against-onednn benchmarks/against_onednn.c)
  # Linked as C, so that the C++ library is the one that oneDNN finds for itself.
  target_sources(against-onednn PRIVATE ../harness/timing/statistics.c)
  target_include_directories(against-onednn PRIVATE ../harness)
  target_compile_definitions(against-onednn PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
  target_link_libraries(against-onednn PRIVATE onednn-parts layer-config layer-tensor ${CMAKE_DL_LIBS})
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(reference-speed benchmarks/reference_speed.c)
  target_link_libraries(reference-speed PRIVATE layer-cli OpenMP::OpenMP_C)
endif()

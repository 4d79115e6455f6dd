# The sanitizers replace malloc themselves, and cannot start under a limit on address space.
if(CONVRIG_SANITIZE)
  return()
endif()
add_test_library(failing-malloc MODULE plugins/failing_malloc.c)
foreach(name allocations limits)
  convrig_add_test(memory-${name} ${PROJECT_SOURCE_DIR}/tests/support/python.sh
                   ${CMAKE_CURRENT_LIST_DIR}/test_${name}.py)
  set_tests_properties(memory-${name} PROPERTIES LABELS long ENVIRONMENT
    "CONVRIG=$<TARGET_FILE:convrig>;PLUGINS=$<TARGET_FILE_DIR:failing-malloc>")
endforeach()

# They run the program on what the release wrote, and link nothing of it.
foreach(name plugins exec inputs identity results baselines)
  convrig_add_test(released-${name} ${PROJECT_SOURCE_DIR}/tests/support/python.sh
                   ${CMAKE_CURRENT_LIST_DIR}/test_${name}.py)
  set_tests_properties(released-${name} PROPERTIES ENVIRONMENT
                       "CONVRIG=$<TARGET_FILE:convrig>;CC=${CMAKE_C_COMPILER}")
endforeach()
set_tests_properties(released-plugins released-exec released-identity PROPERTIES LABELS long)

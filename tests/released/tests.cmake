# They run the program on what the release wrote, and link nothing of it.
foreach(name plugins exec inputs identity results baselines)
  add_test(NAME released-${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/python/run.sh
           ${CMAKE_CURRENT_LIST_DIR}/test_${name}.py)
  set_tests_properties(released-${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "CONVRIG=$<TARGET_FILE:convrig>;CC=${CMAKE_C_COMPILER}")
endforeach()

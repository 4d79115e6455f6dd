add_test(NAME check_includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh check_includes)
set_tests_properties(check_includes PROPERTIES SKIP_RETURN_CODE 77)

add_executable(planted-skips ${CMAKE_CURRENT_LIST_DIR}/planted.c)
target_link_libraries(planted-skips PRIVATE test-support)
convrig_add_test(skips python3 -B ${CMAKE_CURRENT_LIST_DIR}/test_skips.py -v)
set_tests_properties(skips PROPERTIES ENVIRONMENT
  "PLANTED=$<TARGET_FILE:planted-skips>;CMAKE=${CMAKE_COMMAND};CTEST=${CMAKE_CTEST_COMMAND}")

# They need only Python's own library. `page` and `markdown` are skipped without their renderers.
foreach(name compare merge history junit markdown page)
  convrig_add_test(stored-${name} python3 -B ${CMAKE_CURRENT_LIST_DIR}/test_${name}.py -v)
  set_tests_properties(stored-${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "CONVRIG=$<TARGET_FILE:convrig>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/python")
endforeach()
set_tests_properties(stored-page PROPERTIES LABELS long)

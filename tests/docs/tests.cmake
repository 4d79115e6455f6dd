convrig_add_test(docs-text ${CMAKE_CURRENT_SOURCE_DIR}/support/python.sh
                 ${CMAKE_CURRENT_LIST_DIR}/test_text.py)
set_tests_properties(docs-text PROPERTIES ENVIRONMENT CONVRIG=$<TARGET_FILE:convrig>)

if(CONVRIG_SANITIZE)
  add_skipped_test(docs-commands "Python cannot load a worker that has the sanitizers")
else()
  convrig_add_test(docs-commands ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh ${PROJECT_BINARY_DIR}
                   ${CMAKE_CURRENT_LIST_DIR}/test_commands.py)
endif()
set_tests_properties(docs-commands PROPERTIES LABELS long COST 100)

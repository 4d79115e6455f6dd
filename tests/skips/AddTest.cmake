# convrig_add_test(NAME COMMAND [ARGUMENT]...) adds a test whose skipped cases show as skipped.
function(convrig_add_test name command)
  if(TARGET ${command})
    set(command $<TARGET_FILE:${command}>)
  endif()
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launch.sh ${name} ${command} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  set_property(DIRECTORY APPEND PROPERTY launched_tests ${name})
endfunction()

# Stands for a test that applies to this build, and lacks something that could be installed.
function(add_skipped_test name reason)
  convrig_add_test(${name} sh -c "echo 'skipped: ${reason}' && exit 77")
endfunction()

# Call it after a folder's last test. A bare add_test would show a skipped case as passed.
function(convrig_check_tests)
  get_directory_property(bare TESTS)
  get_directory_property(launched launched_tests)
  list(REMOVE_ITEM bare ${launched})
  if(bare)
    message(FATAL_ERROR "Add these with convrig_add_test, not add_test: ${bare}")
  endif()
endfunction()

foreach(name shapes split)
  add_executable(test-cpu-${name} cpu/test_${name}.c)
  target_link_libraries(test-cpu-${name} PRIVATE test-support ${CMAKE_DL_LIBS})
  convrig_add_test(cpu-${name} test-cpu-${name})
  # Many more threads than cores would spin on one another.
  set_tests_properties(cpu-${name} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()
target_link_libraries(test-cpu-split PRIVATE cpu-parts)

if(TARGET onednn-parts)
  add_executable(onednn-blocked benchmarks/onednn_blocked.c)
  target_link_libraries(onednn-blocked PRIVATE onednn-parts)
endif()

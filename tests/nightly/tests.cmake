add_test_library(virtual-clock MODULE nightly/virtual_clock.c)

foreach(name baseline kept shards resume nightly)
  add_executable(test_${name} nightly/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test-support)
  convrig_add_test(${name} test_${name})
endforeach()

convrig_add_test(json ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh json)
convrig_add_test(slurm ${CMAKE_CURRENT_LIST_DIR}/slurm.sh)
set_tests_properties(json slurm PROPERTIES ENVIRONMENT CONVRIG=$<TARGET_FILE:convrig>)
set_tests_properties(slurm nightly PROPERTIES LABELS long COST 200)

# For benchmarks/gate.sh.
foreach(percent 0 5)
  add_test_library(extra-${percent} MODULE benchmarks/extra_work.c)
  target_compile_definitions(extra-${percent} PRIVATE EXTRA_PERCENT=${percent})
  target_link_libraries(extra-${percent} PRIVATE OpenMP::OpenMP_C)
endforeach()
add_executable(bursts benchmarks/bursts.c)
target_link_libraries(bursts PRIVATE layer-cli)

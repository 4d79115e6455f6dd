# What gate.sh runs.

function(add_extra_work name percent build_number)
  add_test_library(${name} MODULE benchmarks/extra_work.c)
  target_compile_definitions(${name} PRIVATE EXTRA_PERCENT=${percent} BUILD_NUMBER=${build_number})
  target_link_libraries(${name} PRIVATE OpenMP::OpenMP_C)
endfunction()
add_extra_work(extra-0 0 1)
add_extra_work(extra-0-again 0 2)
add_extra_work(extra-2 2 1)

add_executable(bursts benchmarks/bursts.c)
target_link_libraries(bursts PRIVATE layer-base)
add_executable(gate-replay benchmarks/gate_replay.c)
target_link_libraries(gate-replay PRIVATE layer-timing)
add_executable(gate-record benchmarks/gate_record.c ${PROJECT_SOURCE_DIR}/harness/cli/main.c
               ${PROJECT_SOURCE_DIR}/harness/cli/environment.c)
target_link_libraries(gate-record PRIVATE layer-cli)
target_link_options(gate-record PRIVATE LINKER:--wrap=gate_add_set,--wrap=gate_decide)

add_custom_target(gate-benchmark)
add_dependencies(gate-benchmark product extra-0 extra-0-again extra-2 bursts gate-replay gate-record)

# Each fuzz target replays its seeds and the inputs that found faults. run.sh does the fuzzing.
foreach(target config csv npy benchdnn miopen logs)
  add_executable(replay-${target} ${CMAKE_CURRENT_LIST_DIR}/${target}.c
                                  ${CMAKE_CURRENT_LIST_DIR}/replay.c)
  target_link_libraries(replay-${target} PRIVATE layer-cli)
  file(GLOB inputs CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/inputs/${target}/*)
  convrig_add_test(replay-${target} replay-${target} ${inputs})
endforeach()

# The backends under the program itself: its device path, guard bands, passes and verdicts.

# convrig COMMAND on the emulated BACKEND[:OPTIONS].
function(add_emulated_harness_test name backend command)
  string(REGEX REPLACE ":.*" "" module emu-${backend})
  add_test(NAME emu-${name} COMMAND convrig ${command} ${ARGN}
           --plugin $<TARGET_FILE:${module}> --backend emu-${backend})
  set(environment CONVRIG_DEVICE_MODULE=$<TARGET_FILE:emu-device>)
  if(backend MATCHES ^cudnn)
    list(APPEND environment CONVRIG_CUDNN=$<TARGET_FILE:deviceless-cudnn>)
  endif()
  set_tests_properties(emu-${name} PROPERTIES ENVIRONMENT "${environment}")
  if(name MATCHES ^edge)
    set_tests_properties(emu-${name} PROPERTIES LABELS long)
  endif()
endfunction()

add_emulated_harness_test(smoke-direct cuda-direct verify smoke --reference cuda)
add_emulated_harness_test(reference-cuda cuda-direct verify edge --reference cuda --dtype f16
                          --filter backward/f32-output --filter relu/groups)
add_emulated_harness_test(smoke-mma cuda-mma verify smoke --dtype f16)
add_emulated_harness_test(smoke-wgmma cuda-wgmma verify smoke --dtype bf16)

# Tuning is slow in the emulator, so these name a kernel. So are the harness's many calls on the
# limit cases: test_tensor_core.c has those shapes, and calls twice.
set(quick_edge edge --exclude limit/*)
# Types and shapes are apart in cuda-direct, and the fuzzer and test_direct.c cross them.
add_emulated_harness_test(edge-direct cuda-direct verify ${quick_edge} --dtype bf16)
add_emulated_harness_test(edge-limits-direct cuda-direct verify edge --filter limit/* --dtype f32)
add_emulated_harness_test(edge-mma cuda-mma:kernel=64x64,split=1 verify ${quick_edge} --dtype f16)
add_emulated_harness_test(edge-wgmma cuda-wgmma:kernel=64x64,split=2 verify ${quick_edge} --dtype bf16)
add_emulated_harness_test(edge-stem cuda-mma:kernel=stem verify ${quick_edge} --dtype bf16)
add_emulated_harness_test(edge-depthwise cuda-mma:kernel=depthwise verify ${quick_edge})

add_emulated_harness_test(fuzz-direct cuda-direct fuzz --cases 60)
add_emulated_harness_test(fuzz-mma cuda-mma:kernel=128x32,split=3 fuzz --cases 60)
add_emulated_harness_test(fuzz-wgmma cuda-wgmma:kernel=128x64,split=1 fuzz --cases 40)

if(TARGET deviceless-cudnn)
  # The stand-in that executes cuDNN's plans has no tiles, and cudnn-plans plans the tails.
  add_emulated_harness_test(edge-cudnn cudnn:plans=1 verify ${quick_edge} --exclude tail/* --dtype f16)
  add_emulated_harness_test(fuzz-cudnn-5d cudnn-5d:plans=1 fuzz --cases 40)
endif()

# The backends under the program itself: its device path, guard bands, fills and verdicts.

# convrig COMMAND on the emulated BACKEND[:OPTIONS]. The default timeout suits a real device.
function(add_emulated_harness_test name backend command)
  string(REGEX REPLACE ":.*" "" module emu-${backend})
  convrig_add_test(emu-${name} convrig ${command} ${ARGN}
                   --plugin $<TARGET_FILE:${module}> --backend emu-${backend} --timeout 120)
  set(environment CONVRIG_DEVICE_MODULE=$<TARGET_FILE:emu-device>)
  if(backend MATCHES ^cudnn)
    list(APPEND environment CONVRIG_CUDNN=$<TARGET_FILE:deviceless-cudnn>)
  endif()
  set_tests_properties(emu-${name} PROPERTIES ENVIRONMENT "${environment}")
  if(name MATCHES "^(edge|resnet50)")
    set_tests_properties(emu-${name} PROPERTIES LABELS long)
  endif()
endfunction()

add_emulated_harness_test(smoke-direct cuda-direct verify smoke --reference cuda)
add_emulated_harness_test(reference-cuda cuda-direct verify edge --reference cuda --dtype f16
                          --filter backward/f32-output --filter relu/groups)
add_emulated_harness_test(smoke-mma cuda-mma verify smoke --dtype f16)
add_emulated_harness_test(smoke-wgmma cuda-wgmma verify smoke --dtype bf16)

# The generated cases would take hours here, so each kernel gets a different part of them.
# The sections of epilogues and 8-bit types have tests of their own, below.
set(by_hand edge --exclude cover/* --exclude sequence/* --exclude real/* --exclude epilogue/*
    --exclude int8/* --exclude fp8/*)
# The harness's many calls on the limit cases are slow here, so not every test has them.
set(quick_edge ${by_hand} --exclude limit/*)
# Types and shapes are apart in cuda-direct, and the fuzzer and test_direct.c cross them.
add_emulated_harness_test(edge-direct cuda-direct verify ${quick_edge} --dtype bf16)
add_emulated_harness_test(edge-limits-direct cuda-direct verify edge --filter limit/* --dtype f32)
add_emulated_harness_test(edge-split cuda-wgmma:kernel=64x64,split=2 verify ${quick_edge} --dtype bf16)

# Every kernel by name, on the edge suite and on ResNet-50. The two 16-bit types take turns.
# With few multiprocessors a persistent block has many tiles, as it has on a card at batch 32.
set(types f16 bf16)
function(add_kernel_tests backend)
  foreach(kernel IN LISTS ARGN)
    list(REVERSE types)
    list(GET types 0 edge_type)
    list(GET types 1 network_type)
    set(name ${backend}-${kernel})
    set(named cuda-${backend}:kernel=${kernel},split=1)
    if(kernel STREQUAL depthwise) # ResNet-50 has no such layer
      add_emulated_harness_test(edge-${name} ${named} verify ${by_hand} --dtype f16,bf16)
      add_emulated_harness_test(edge-cover-${name} ${named} verify edge --filter cover/depthwise*
                                --dtype f16,bf16 --shard 0/10)
      continue()
    endif()
    # The kernels share their epilogue, so each gets one fused case, wider than its tile.
    set(taps 1)
    if(kernel MATCHES ^halo)
      set(taps 2)
    endif()
    set(fused --case "{name: fused, input: [2, 3, 5, 8], filter: [261, 3, 1, ${taps}], \
scale: true, bias: true, residual: true, activation: silu}")
    # On the largest cases, only a backend's first kernel gets every trial.
    list(FIND ARGN ${kernel} part)
    set(trials --trials few)
    if(part EQUAL 0)
      set(trials "")
    endif()
    if(kernel MATCHES "^(stem|tiled|bulk|halo)") # which take too few cases for a part of cover/
      # These spend a whole tile on each of limit/n's 65,539 images, which takes minutes here.
      set(too_slow "")
      if(kernel MATCHES "^(stem|tiled)")
        set(too_slow --exclude limit/n)
      endif()
      add_emulated_harness_test(edge-${name} ${named} verify ${by_hand} --dtype ${edge_type}
                                ${fused} ${too_slow})
    else()
      add_emulated_harness_test(edge-${name} ${named} verify ${quick_edge} --dtype ${edge_type}
                                ${fused})
      add_emulated_harness_test(edge-limits-${name} ${named} verify edge --filter limit/*
                                --dtype ${edge_type} ${trials})
      set_property(TEST emu-edge-limits-${name} APPEND PROPERTY ENVIRONMENT EMU_MULTIPROCESSORS=4)
      add_emulated_harness_test(edge-cover-${name} ${named} verify edge --filter cover/*
                                --dtype ${network_type} --shard ${part}/100)
    endif()
    add_emulated_harness_test(resnet50-${name} ${named} verify resnet50 --batch 1
                              --dtype ${network_type} --reference fast ${trials})
    set_property(TEST emu-edge-${name} emu-resnet50-${name} APPEND
                 PROPERTY ENVIRONMENT EMU_MULTIPROCESSORS=4)
  endforeach()
endfunction()
add_kernel_tests(mma ${mma_kernels} stem depthwise)
add_kernel_tests(wgmma ${wgmma_kernels})

add_emulated_harness_test(edge-fused-direct cuda-direct verify edge --filter epilogue/*
                          --filter int8/* --filter fp8/* --trials few)
# Only an f32 output shows the error of an activation itself.
add_emulated_harness_test(edge-fused-mma cuda-mma:kernel=64x64,split=1 verify edge
                          --filter epilogue/* --dtype f16 --set "output_dtype: f32")
add_emulated_harness_test(edge-fused-split cuda-mma:kernel=128x32,split=2 verify edge
                          --filter epilogue/* --dtype bf16 --trials few)
add_emulated_harness_test(fused-depthwise cuda-mma verify edge --filter epilogue/depthwise*)
add_emulated_harness_test(edge-integers-mma cuda-mma:kernel=64x64 verify edge --filter int8/*
                          --trials few)
# Several tiles each way, and groups that end half way through a block of 32 outputs.
add_emulated_harness_test(integers-wide cuda-mma:kernel=128x128 verify --dtype s8,u8 --trials few
  --case "{input: [2, 70, 9, 8], filter: [133, 70, 3, 2], pad: 1, bias: true}"
  --case "{input: [2, 96, 4, 5], filter: [144, 32, 2, 2], pad: 1, groups: 3, residual: true, \
activation: hardswish, output_dtype: u8, zero_point: {input: 9, output: 100}}")
# The tuner fails if its check finds every kernel wrong.
add_emulated_harness_test(fused-tuned cuda-mma verify --dtype bf16,u8 --trials few
  --case "{input: [1, 3, 4, 4], filter: [5, 3, 2, 2], scale: true, bias: true, residual: true, \
activation: gelu, output_dtype: f32}")

add_emulated_harness_test(fuzz-direct cuda-direct fuzz --cases 60)
add_emulated_harness_test(fuzz-mma cuda-mma:kernel=128x32,split=3 fuzz --cases 60)
add_emulated_harness_test(fuzz-wgmma cuda-wgmma:kernel=128x64,split=1 fuzz --cases 40)
set(fuzzed_kernels im2col-192x64 halo-128x64 tiled-128x64 bulk-192x64)
set(case_counts 40 25 30 68)
foreach(kernel cases IN ZIP_LISTS fuzzed_kernels case_counts)
  add_emulated_harness_test(fuzz-${kernel} cuda-wgmma:kernel=${kernel},split=2 fuzz --cases ${cases})
  set_property(TEST emu-fuzz-${kernel} APPEND PROPERTY ENVIRONMENT EMU_MULTIPROCESSORS=2)
endforeach()

if(TARGET deviceless-cudnn)
  # The stand-in that executes cuDNN's plans has no tiles, and cudnn-plans plans the tails.
  add_emulated_harness_test(edge-cudnn cudnn:plans=1 verify ${quick_edge} --exclude tail/* --dtype f16)
  add_emulated_harness_test(fuzz-cudnn-5d cudnn-5d:plans=1 fuzz --cases 40)
  # Without a driver cuDNN fuses few epilogues, and leaves them to ours.
  add_emulated_harness_test(unfused-cudnn cudnn:plans=1 verify edge --filter epilogue/all/*
                            --filter epilogue/alone/* --dtype f16 --trials few)
  if(CUDA_cuda_driver_LIBRARY MATCHES /stubs/)
    add_emulated_harness_test(fused-cudnn-5d cudnn-5d:plans=1 verify edge --trials few
                              --filter epilogue/all/* --filter int8/outputs/* --filter fp8/fused/*)
    set_property(TEST emu-fused-cudnn-5d APPEND PROPERTY ENVIRONMENT EMU_CUDNN_NO_COMPILING=1
                 EMU_CUDNN_DRIVER=${CUDA_cuda_driver_LIBRARY})
  endif()
endif()

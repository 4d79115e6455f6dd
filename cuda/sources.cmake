# The sources that the emulator's build compiles too.
macro(cuda_sources variable folder)
  set(${variable} ${ARGN})
  list(TRANSFORM ${variable} PREPEND ${PROJECT_SOURCE_DIR}/cuda/${folder}/)
endmacro()

cuda_sources(cuda_common_sources common failure.c gpu.c options.c stopwatch.c tune.c
             tune_buffers.c)
cuda_sources(cuda_device_sources device change.cu clocks.c delay.cu device.c peaks.cu probe.cu reference.cu
             timing.c)
cuda_sources(cuda_wgmma_peak_sources device peak_wgmma.cu)
cuda_sources(cuda_direct_sources direct direct.cu)
cuda_sources(cudnn_kernel_sources cudnn convert.cu epilogue.cu)
cuda_sources(cudnn_shared_sources cudnn descriptors.c graph.c library.c nhwc.c plans.c window.c)
cuda_sources(cudnn_sources cudnn backend.c)
cuda_sources(cudnn_blocked_sources cudnn backend_blocked.c)
cuda_sources(tensor_core_sources tensor_core depthwise.cu gemm.cu geometry.cu output_check.cu
             planner.cu request.cu split.cu stem.cu zero_point.cu)
cuda_sources(cuda_mma_sources tensor_core mma.cu)
cuda_sources(cuda_wgmma_sources hopper pack.cu schedule.cu strip_kernels.cu tensor_map.cu
             tensor_map_kernels.cu wgmma.cu)

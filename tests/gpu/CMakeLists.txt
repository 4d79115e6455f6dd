# Tests named emu-* run in the emulator, and cudnn-* on the real cuDNN with no device. Those named
# gpu-* need a real GPU, and are skipped where there is none. A build without CUDA has only
# emu-* tests.

# Puts -std=c++17 in the compile database, for tools whose default is older than the compiler's.
set(CMAKE_CXX_EXTENSIONS OFF)

add_subdirectory(emu)
include(Emulated.cmake)

add_library(gpu-test-support STATIC support.c exact_check.c)
target_include_directories(gpu-test-support PUBLIC .)
target_link_libraries(gpu-test-support PUBLIC reference PkgConfig::cmocka ${CMAKE_DL_LIBS})

function(add_gpu_test_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gpu-test-support ${ARGN})
endfunction()

# The program's first argument is the device module.
function(add_emulated_test name program)
  convrig_add_test(${name} ${program} $<TARGET_FILE:emu-device> ${ARGN})
endfunction()

function(add_real_gpu_test name)
  convrig_add_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
endfunction()

# Runs the program on the backend's module, emulated and real.
function(add_backend_tests backend program)
  add_emulated_test(emu-${backend} ${program} $<TARGET_FILE:emu-${backend}> ${ARGN})
  if(TARGET ${backend})
    add_real_gpu_test(gpu-${backend} ${program} $<TARGET_FILE:cuda-device> $<TARGET_FILE:${backend}>
                      ${ARGN})
  endif()
endfunction()

# The emulator itself

# A test with kernels of its own.
function(add_emulated_kernel_test name source)
  set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
  add_gpu_test_program(test-emu-${name} ${source} emu-common ${ARGN})
  add_emulated_test(emu-${name} test-emu-${name})
endfunction()

add_emulated_kernel_test(planted-faults planted_faults.cu)
add_emulated_kernel_test(planted-pipeline-faults planted_pipeline_faults.cu)

find_path(cutlass_headers cute/layout.hpp NO_CACHE
          HINTS ${PROJECT_SOURCE_DIR}/build/cutlass/cutlass_library/source/include)
if(TARGET cuda-device AND cutlass_headers)
  get_directory_property(toolkit_headers DIRECTORY ${PROJECT_SOURCE_DIR}/cuda
                         DEFINITION CUDAToolkit_INCLUDE_DIRS)
  list(TRANSFORM toolkit_headers APPEND /cccl OUTPUT_VARIABLE cccl_headers)
  add_library(cute-layouts STATIC cute_layouts.cpp)
  target_include_directories(cute-layouts SYSTEM PRIVATE ${cutlass_headers} ${toolkit_headers}
                             ${cccl_headers})
  add_emulated_kernel_test(cute test_cute.cu cute-layouts emu-tensor-core)
  target_sources(test-emu-cute PRIVATE ${PROJECT_SOURCE_DIR}/cuda/hopper/tensor_map.cu)
elseif(TARGET cuda-device)
  add_skipped_test(emu-cute "it needs scripts/install-cutlass.sh")
endif()

# The device module and the tuner

add_library(fake-nvml MODULE fake_nvml.c)
set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY fake-nvml)
add_gpu_test_program(test-emu-device test_device.c emulator)
target_compile_definitions(test-emu-device PRIVATE EMULATED)
add_emulated_test(emu-device test-emu-device)
set_tests_properties(emu-device PROPERTIES ENVIRONMENT_MODIFICATION
                     LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:fake-nvml>)
if(TARGET cuda-device)
  add_gpu_test_program(test-gpu-device test_device.c cuda-common)
  add_real_gpu_test(gpu-device test-gpu-device $<TARGET_FILE:cuda-device>)

  set(real_backends cuda-direct cuda-mma cuda-wgmma)
  if(TARGET cudnn)
    list(APPEND real_backends cudnn cudnn-5d)
  endif()
  list(TRANSFORM real_backends REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE real_modules)
  add_gpu_test_program(test-cuda-unavailable test_unavailable.c)
  convrig_add_test(cuda-unavailable test-cuda-unavailable $<TARGET_FILE:cuda-device> ${real_modules})
  set_tests_properties(cuda-unavailable PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endif()

add_gpu_test_program(test-emu-tune test_tune.c emu-common)
add_emulated_test(emu-tune test-emu-tune)

# Our kernels

add_gpu_test_program(test-gpu-direct test_direct.c)
add_backend_tests(cuda-direct test-gpu-direct)

# The test of the tensor cores checks that these are all there are.
set(mma_kernels 256x128 128x128 128x64 128x32 64x64)
set(persistent_kernels im2col-128x256 im2col-192x128 im2col-192x64 im2col-128x64 tiled-128x256
    tiled-128x64 halo-192x128 halo-192x64 halo-128x64 bulk-128x256 bulk-192x128 bulk-192x64)
set(wgmma_kernels 128x256 128x128 128x64 64x64 ${persistent_kernels})

add_gpu_test_program(test-gpu-tensor-core test_tensor_core.c)
add_backend_tests(cuda-mma test-gpu-tensor-core ${mma_kernels})
add_backend_tests(cuda-wgmma test-gpu-tensor-core ${wgmma_kernels})

add_gpu_test_program(test-emu-hopper test_hopper.c emulator)
add_emulated_test(emu-hopper test-emu-hopper $<TARGET_FILE:emu-cuda-wgmma> ${persistent_kernels})
set_tests_properties(emu-hopper PROPERTIES ENVIRONMENT EMU_MULTIPROCESSORS=4)
# The test's shapes grow with the card, so one kernel of each family runs at an H100's size too.
add_emulated_test(emu-hopper-full-size test-emu-hopper $<TARGET_FILE:emu-cuda-wgmma>
                  im2col-128x256 tiled-128x64 halo-192x128 bulk-192x64)
set_tests_properties(emu-hopper-full-size PROPERTIES LABELS long)
if(TARGET cuda-wgmma)
  add_gpu_test_program(test-gpu-hopper test_hopper.c cuda-common)
  add_real_gpu_test(gpu-hopper test-gpu-hopper $<TARGET_FILE:cuda-device> $<TARGET_FILE:cuda-wgmma>
                    ${persistent_kernels})
endif()

add_gpu_test_program(test-emu-cards test_emulated_cards.c emulator)
add_emulated_test(emu-cards test-emu-cards $<TARGET_FILE:emu-cuda-mma>
                  $<TARGET_FILE:emu-cuda-wgmma> $<TARGET_FILE:emu-cuda-direct>)

function(add_kernel_code_test source architectures)
  get_filename_component(stem ${source} NAME_WE)
  convrig_add_test(kernel-code-${stem} ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER}
                   -DROOT=${PROJECT_SOURCE_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}/${source}
                   -DARCHITECTURES=${architectures} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/kernel-code/${stem}
                   ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckKernelCode.cmake)
endfunction()

if(TARGET cuda-mma)
  add_kernel_code_test(cuda/tensor_core/mma.cu 80,90 -DWIDE_STORES=ON -DINTEGERS=ON)
  add_kernel_code_test(cuda/hopper/wgmma.cu 90a -DWIDE_STORES=ON)
  add_kernel_code_test(cuda/tensor_core/split.cu 80,90 -DWIDE_STORES=ON)
  add_kernel_code_test(cuda/hopper/strip_kernels.cu 90a -DWIDE_STORES=ON)
  add_kernel_code_test(cuda/hopper/tensor_map_kernels.cu 90a -DWIDE_STORES=ON)
  # Their untimed packing kernels store less at a time.
  add_kernel_code_test(cuda/tensor_core/stem.cu 80,90)
  add_kernel_code_test(cuda/tensor_core/depthwise.cu 80,90)
  add_kernel_code_test(cuda/device/peak_wgmma.cu 90a)
  add_kernel_code_test(tests/gpu/local_memory.cu 90 -DWIDE_STORES=ON)
  set_tests_properties(kernel-code-local_memory PROPERTIES
                       PASS_REGULAR_EXPRESSION "local memory on sm_90.*narrow store on sm_90")
endif()

# cuDNN

add_gpu_test_program(test-emu-conversions test_conversions.c emu-cudnn-kernels)
add_emulated_test(emu-conversions test-emu-conversions)

add_gpu_test_program(test-cudnn-window test_cudnn_window.c)
target_sources(test-cudnn-window PRIVATE ${PROJECT_SOURCE_DIR}/cuda/cudnn/window.c)
target_include_directories(test-cudnn-window PRIVATE ${PROJECT_SOURCE_DIR}/cuda)
convrig_add_test(cudnn-window test-cudnn-window)

if(TARGET deviceless-cudnn)
  file(GLOB suites CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
  add_gpu_test_program(test-cudnn-plans test_cudnn_plans.c layer-cli emulator)
  add_emulated_test(cudnn-plans test-cudnn-plans $<TARGET_FILE:emu-cudnn> ${suites})

  add_gpu_test_program(test-emu-cudnn-5d test_cudnn_5d.c emulator)
  add_emulated_test(emu-cudnn-5d test-emu-cudnn-5d $<TARGET_FILE:emu-cudnn-5d>)
  set_tests_properties(cudnn-plans emu-cudnn-5d PROPERTIES ENVIRONMENT
                       CONVRIG_CUDNN=$<TARGET_FILE:deviceless-cudnn>)

  if(CUDA_cuda_driver_LIBRARY MATCHES /stubs/)
    add_gpu_test_program(test-cudnn-compiled test_cudnn_compiled.c layer-cli emu-cudnn-shared)
    convrig_add_test(cudnn-compiled test-cudnn-compiled ${PROJECT_SOURCE_DIR}/configs)
    set_tests_properties(cudnn-compiled PROPERTIES LABELS long ENVIRONMENT
      "CONVRIG_CUDNN=$<TARGET_FILE:deviceless-cudnn>;EMU_CUDNN_DRIVER=${CUDA_cuda_driver_LIBRARY}")
  else()
    add_skipped_test(cudnn-compiled "the CUDA Toolkit has no stub of the driver")
  endif()

  add_executable(cudnn-describe-card describe_card.c)
  target_link_libraries(cudnn-describe-card PRIVATE cudnn-shared)
  set_target_properties(cudnn-describe-card PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  file(STRINGS ${PROJECT_SOURCE_DIR}/tests/data/h100-deviceprop.json h100)
  convrig_add_test(cudnn-description cudnn-describe-card --echo ${h100})
  add_real_gpu_test(gpu-description cudnn-describe-card)
  set_tests_properties(cudnn-description gpu-description PROPERTIES
                       PASS_REGULAR_EXPRESSION "\"multiProcessorCount\":[0-9]+")
elseif(TARGET cuda-device)
  add_skipped_test(cudnn-plans "there is no cuDNN 9.8 or later in this build")
endif()

include(Harness.cmake)
convrig_check_tests()

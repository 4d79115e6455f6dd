set(wgmma_opt_in ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/cuda-wgmma.opt-in)

include(CudaToolkit)
if(cuda_missing)
  file(REMOVE ${PROJECT_BINARY_DIR}/${CONVRIG_PRIVATE_DIR}/cuda-device.so ${wgmma_opt_in})
  foreach(name cuda-direct cuda-mma cuda-wgmma cudnn cudnn-5d)
    convrig_missing_backend(${name} "${cuda_missing}")
  endforeach()
  return()
endif()

include(sources.cmake)

# The runtime is linked statically, so a built tree needs only the driver.
add_library(cuda-common STATIC ${cuda_common_sources})
target_include_directories(cuda-common PUBLIC . ptx)
target_link_libraries(cuda-common PUBLIC convrig::headers CUDA::cudart_static)

# Spelt out, since the shorthand for sm_90a also makes a plain sm_90 pass, which rejects wgmma.
function(compile_for_wgmma target)
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(${target} PRIVATE -gencode=arch=compute_90a,code=sm_90a)
endfunction()

add_library(wgmma-peak STATIC ${cuda_wgmma_peak_sources})
target_link_libraries(wgmma-peak PRIVATE cuda-common)
compile_for_wgmma(wgmma-peak)

convrig_add_module(cuda-device ${CONVRIG_PRIVATE_DIR} ${cuda_device_sources})
target_link_libraries(cuda-device PRIVATE wgmma-peak cuda-common ${CMAKE_DL_LIBS})

convrig_add_backend(cuda-direct ${cuda_direct_sources})
target_link_libraries(cuda-direct PRIVATE cuda-common)

add_library(tensor-core STATIC ${tensor_core_sources})
target_link_libraries(tensor-core PUBLIC cuda-common)

convrig_add_backend(cuda-mma ${cuda_mma_sources})
target_link_libraries(cuda-mma PRIVATE tensor-core)

convrig_add_backend(cuda-wgmma ${cuda_wgmma_sources})
target_link_libraries(cuda-wgmma PRIVATE tensor-core)
compile_for_wgmma(cuda-wgmma)
file(WRITE ${wgmma_opt_in} "it has not yet passed on a real GPU\n")
install(FILES ${wgmma_opt_in} DESTINATION ${CONVRIG_BACKEND_DIR})

find_package(CUDNN 9)
if(NOT CUDNN_FOUND)
  convrig_missing_backend(cudnn "cuDNN 9 was not found")
  convrig_missing_backend(cudnn-5d "cuDNN 9 was not found")
  return()
endif()

# cuDNN is loaded at run time, so nothing links it.
add_library(cudnn-headers INTERFACE)
target_include_directories(cudnn-headers SYSTEM INTERFACE ${CUDNN_INCLUDE_DIR})
target_compile_definitions(cudnn-headers INTERFACE CUDNN_WARN_DEPRECATED
                           CUDNN_LIBRARY_AT_BUILD="${CUDNN_LIBRARY}")
target_link_libraries(cudnn-headers INTERFACE ${CMAKE_DL_LIBS})

add_library(cudnn-shared STATIC ${cudnn_shared_sources} ${cudnn_kernel_sources})
target_link_libraries(cudnn-shared PUBLIC cuda-common cudnn-headers)

convrig_add_backend(cudnn ${cudnn_sources})
target_link_libraries(cudnn PRIVATE cudnn-shared)

convrig_add_backend(cudnn-5d ${cudnn_blocked_sources})
target_link_libraries(cudnn-5d PRIVATE cudnn-shared)

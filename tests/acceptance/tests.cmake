add_test_library(device-with-file MODULE plugins/host_device.c acceptance/device_file.c)
add_executable(test_broken_backends acceptance/test_broken_backends.c)
target_link_libraries(test_broken_backends PRIVATE test-support)
add_test(NAME broken-backends COMMAND test_broken_backends)

if(NOT TARGET deviceless-cudnn)
  add_skipped_test(acceptance "there is no cuDNN 9.8 or later in this build")
  return()
endif()

add_test_library(planted MODULE acceptance/planted.c)
target_link_libraries(planted PRIVATE emulator ${CMAKE_DL_LIBS})
add_test(NAME acceptance-rehearsal COMMAND ${CMAKE_CURRENT_LIST_DIR}/rehearsal.sh ${PROJECT_BINARY_DIR})
set_tests_properties(acceptance-rehearsal PROPERTIES LABELS long COST 200)

# Another release of cuDNN offers other plans.
get_directory_property(cudnn_version DIRECTORY ${PROJECT_SOURCE_DIR}/cuda DEFINITION CUDNN_VERSION)
if(NOT cudnn_version MATCHES "^9\\.19\\." OR NOT CUDA_cuda_driver_LIBRARY MATCHES /stubs/)
  add_skipped_test(acceptance-limits "it needs cuDNN 9.19 and the toolkit stub of the driver")
  return()
endif()
add_executable(count-plans acceptance/count_plans.c)
target_include_directories(count-plans PRIVATE .)
target_link_libraries(count-plans PRIVATE layer-cli emu-cudnn-shared)
add_test(NAME acceptance-limits COMMAND ${CMAKE_CURRENT_LIST_DIR}/limits.sh ${PROJECT_BINARY_DIR})
set_tests_properties(acceptance-limits PROPERTIES LABELS long
                     ENVIRONMENT EMU_CUDNN_DRIVER=${CUDA_cuda_driver_LIBRARY})

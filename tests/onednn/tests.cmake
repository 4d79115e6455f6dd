# The faults are of oneDNN's x86 kernels. The sanitizer build has no oneDNN.
if(CONVRIG_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  return()
elseif(NOT TARGET onednn-parts)
  add_skipped_test(onednn-faults "it needs scripts/install-onednn.sh")
  return()
endif()

add_executable(test-onednn-guarded onednn/test_guarded.c ${PROJECT_SOURCE_DIR}/cpu/onednn/guarded.c)
target_link_libraries(test-onednn-guarded PRIVATE test-support cpu-parts)
convrig_add_test(onednn-guarded test-onednn-guarded)

add_executable(onednn-alone onednn/alone.c)
target_link_libraries(onednn-alone PRIVATE OneDNN::OneDNN)
add_executable(onednn-integers-alone onednn/integers_alone.c)
target_link_libraries(onednn-integers-alone PRIVATE OneDNN::OneDNN)
add_executable(test-onednn-faults onednn/test_faults.c)
target_link_libraries(test-onednn-faults PRIVATE test-support)
target_include_directories(test-onednn-faults SYSTEM PRIVATE
                           $<TARGET_PROPERTY:OneDNN::OneDNN,INTERFACE_INCLUDE_DIRECTORIES>)
foreach(isa avx2 avx512 amx)
  convrig_add_test(onednn-faults-${isa} test-onednn-faults ${isa})
endforeach()

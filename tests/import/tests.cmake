foreach(name onnx onnx_fused onnx_testdata torchvision)
  convrig_add_test(import-${name} ${CMAKE_CURRENT_LIST_DIR}/run.sh ${name})
  set_tests_properties(import-${name} PROPERTIES LABELS long
                       ENVIRONMENT "CONVRIG=$<TARGET_FILE:convrig>;CMAKE=${CMAKE_COMMAND}")
endforeach()
set_tests_properties(import-onnx import-onnx_fused PROPERTIES LABELS "")

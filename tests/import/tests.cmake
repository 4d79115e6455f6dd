foreach(name onnx onnx_testdata torchvision)
  add_test(NAME import-${name} COMMAND ${CMAKE_CURRENT_LIST_DIR}/run.sh ${name})
  set_tests_properties(import-${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS long
                       ENVIRONMENT "CONVRIG=$<TARGET_FILE:convrig>;CMAKE=${CMAKE_COMMAND}")
endforeach()
set_tests_properties(import-onnx PROPERTIES LABELS "")

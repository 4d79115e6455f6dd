if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CONVRIG_PRIVATE_DIR}/python)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/convrig ${PROJECT_BINARY_DIR}/${CONVRIG_PACKAGE_DIR}
       SYMBOLIC)
  install(DIRECTORY convrig/ DESTINATION ${CONVRIG_PACKAGE_DIR} PATTERN __pycache__ EXCLUDE)
endif()

# A built-in backend that is a file of the package.
function(add_python_backend name file)
  if(CONVRIG_SANITIZE)
    convrig_missing_backend(${name} "Python cannot load a worker that has the sanitizers")
    return()
  endif()
  set(note ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/${name}.python)
  file(WRITE ${note} "${file}\n")
  install(FILES ${note} DESTINATION ${CONVRIG_BACKEND_DIR})
endfunction()

add_python_backend(torch _backends/torch_cpu.py)
add_python_backend(torch-cuda _backends/torch_cuda.py)

set(known ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/torch.known.yaml)
configure_file(torch.known.yaml ${known} COPYONLY)
install(FILES ${known} DESTINATION ${CONVRIG_BACKEND_DIR})

# For get_include() in the build tree.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

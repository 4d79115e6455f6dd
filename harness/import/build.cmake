# The program finds the ONNX script relative to itself, in the build tree as in an installed one.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/onnx_import
     ${PROJECT_BINARY_DIR}/share/convrig/onnx_import SYMBOLIC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scripts/onnx_import DESTINATION share/convrig
        FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)

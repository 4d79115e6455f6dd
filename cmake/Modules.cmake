# The build tree has the layout of the installed tree, so the program finds its parts the same way
# in both: relative to itself.
set(CONVRIG_PRIVATE_DIR lib/convrig)
set(CONVRIG_BACKEND_DIR ${CONVRIG_PRIVATE_DIR}/backends)
# A wheel has the installed tree inside the Python package. Any other tree has the package inside it.
if(SKBUILD)
  set(CONVRIG_PACKAGE_DIR .)
else()
  set(CONVRIG_PACKAGE_DIR ${CONVRIG_PRIVATE_DIR}/python/convrig)
endif()

# The program and its modules, without the tests.
add_custom_target(product)

# A loadable NAME.so, built and installed in DIRECTORY.
function(convrig_add_module name directory)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE convrig::headers)
  set_target_properties(${name} PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
  add_dependencies(product ${name})
  install(TARGETS ${name} LIBRARY DESTINATION ${directory})
endfunction()

function(convrig_add_backend name)
  file(REMOVE ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/${name}.missing)
  convrig_add_module(${name} ${CONVRIG_BACKEND_DIR} ${ARGN})
  message(STATUS "convrig: building ${name}")
endfunction()

# Leaves the reason in place of the module, for `convrig backends` to show.
function(convrig_missing_backend name reason)
  set(stem ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/${name})
  file(REMOVE ${stem}.so)
  file(WRITE ${stem}.missing "not built: ${reason}\n")
  install(FILES ${stem}.missing DESTINATION ${CONVRIG_BACKEND_DIR})
  message(STATUS "convrig: not building ${name}: ${reason}")
endfunction()

add_compile_options(-ffunction-sections)

# A layer is a folder and a library. It sees the headers of the layers that it USES, and of those
# that they use, and no others: its include path is a folder with one link, to itself.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/(main|environment|new_handler|python_library)\\.cc?$")
  set(headers ${CMAKE_CURRENT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  list(TRANSFORM layer_USES PREPEND layer-)
  add_library(layer-${name} STATIC ${sources})
  target_include_directories(layer-${name} PUBLIC ${headers})
  target_link_libraries(layer-${name} PUBLIC ${layer_USES} PRIVATE m ${layer_LIBRARIES})
  include(${name}/build.cmake OPTIONAL)
endfunction()

add_layer(base)
add_layer(model USES base)
add_layer(config USES model LIBRARIES PkgConfig::yaml)
add_layer(import USES config)
add_layer(tensor USES model LIBRARIES OpenMP::OpenMP_C)
add_layer(check USES tensor LIBRARIES OpenMP::OpenMP_C)
add_layer(runner USES check config
          LIBRARIES PkgConfig::elf PkgConfig::dw PkgConfig::hwloc OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
add_layer(timing USES runner LIBRARIES benchmark::benchmark OpenMP::OpenMP_C)
add_layer(results USES model)
add_layer(render USES results LIBRARIES benchmark::benchmark)
add_layer(session USES import timing render)
add_layer(cli USES session)
target_compile_definitions(layer-base PUBLIC CONVRIG_VERSION="${PROJECT_VERSION}")
target_compile_definitions(layer-base PRIVATE CONVRIG_PACKAGE_DIR="${CONVRIG_PACKAGE_DIR}")
target_link_libraries(layer-model PUBLIC convrig::headers)
target_link_libraries(layer-check PUBLIC reference)

add_executable(convrig cli/main.c cli/environment.c cli/new_handler.cc)
target_link_libraries(convrig PRIVATE layer-cli)
set_target_properties(convrig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      INSTALL_RPATH_USE_LINK_PATH ON)

# It keeps only the libraries that it calls, so that few can clash with a kernel's own. That is
# also why it has its own copy of the unwinder.
add_executable(convrig-worker runner/worker/main.c)
target_link_libraries(convrig-worker PRIVATE layer-runner)
target_link_options(convrig-worker PRIVATE LINKER:--gc-sections,--as-needed -static-libgcc)
set_target_properties(convrig-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CONVRIG_PRIVATE_DIR})
foreach(program convrig convrig-worker)
  target_link_options(${program} PRIVATE
                      LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/runner/trace/exported.list)
endforeach()

# The same server, for a Python process to load.
convrig_add_module(python-worker ${CONVRIG_PRIVATE_DIR} runner/worker/python_library.c)
target_link_libraries(python-worker PRIVATE layer-runner)
target_link_options(python-worker PRIVATE LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)

add_dependencies(convrig convrig-worker python-worker)
add_dependencies(product convrig)

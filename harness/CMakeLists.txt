pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2)
find_package(benchmark REQUIRED)

# Everything but the two entry points, so that tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cc)
list(FILTER sources EXCLUDE REGEX "^cli/|/main\\.c$")
add_library(harness STATIC ${sources})
target_include_directories(harness PUBLIC .)
target_compile_definitions(harness PUBLIC CONVRIG_VERSION="${PROJECT_VERSION}")
target_link_libraries(harness PUBLIC convrig::headers reference m
                      PRIVATE PkgConfig::yaml PkgConfig::hwloc benchmark::benchmark OpenMP::OpenMP_C
                              ${CMAKE_DL_LIBS})

file(GLOB command_line CONFIGURE_DEPENDS cli/*.c)
add_executable(convrig ${command_line})
target_link_libraries(convrig PRIVATE harness)
set_target_properties(convrig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      INSTALL_RPATH_USE_LINK_PATH ON)

# It keeps only the libraries that it calls, so that few can clash with a kernel's own.
add_executable(convrig-worker runner/worker/main.c)
target_link_libraries(convrig-worker PRIVATE harness)
target_compile_options(harness PRIVATE -ffunction-sections)
target_link_options(convrig-worker PRIVATE LINKER:--gc-sections,--as-needed)
set_target_properties(convrig-worker PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CONVRIG_PRIVATE_DIR})
add_dependencies(convrig convrig-worker)
add_dependencies(product convrig)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/convrig)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/convrig/configs SYMBOLIC)

# What a stage needs besides its sources, such as the report's embedded page.
file(GLOB stage_rules CONFIGURE_DEPENDS */build.cmake)
foreach(rules IN LISTS stage_rules)
  include(${rules})
endforeach()

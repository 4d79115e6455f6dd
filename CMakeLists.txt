cmake_minimum_required(VERSION 3.22)
include(cmake/Dependencies.cmake)
require_compilers()
project(convrig VERSION 0.1.0 DESCRIPTION "Verifies and benchmarks convolution kernels"
        LANGUAGES C CXX)

option(CONVRIG_CUDA "Build the GPU backends where the CUDA Toolkit is found" ON)
option(CONVRIG_TESTS "Build the tests and benchmarks" ON)
option(CONVRIG_WERROR "Treat warnings as errors" OFF)
option(CONVRIG_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(CompilerSettings)
include(InstructionSets)
include(Modules)

require_libraries()

add_library(headers INTERFACE)
add_library(convrig::headers ALIAS headers)
target_include_directories(headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:include>)

add_subdirectory(reference)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(harness)
add_subdirectory(python)
include(Install)

if(CONVRIG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

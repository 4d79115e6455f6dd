# Builds the examples against an installed convrig:
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(convrig-examples C)

find_package(convrig REQUIRED)

set(sources plain_nchw.c tiled_nchw.c plain_3d.c blocked_5d.c)
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  list(APPEND sources plain_cuda.cu)
endif()

foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE convrig::headers)
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()

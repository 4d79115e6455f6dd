# The emulated CUDA runtime. It is one shared library, so that the emulated device module and the
# emulated backends in a process see the same memory and streams.
set(scheduler_sources block.cpp fiber.cpp mbarrier.cpp mma.cpp shared.cpp tensor_map_copy.cpp
    wgmma.cpp)
add_library(emulator SHARED device.cpp memory.cpp stream.cpp tensor_map_encode.cpp
            ${scheduler_sources})
target_include_directories(emulator PUBLIC include ${PROJECT_SOURCE_DIR}/cuda)
target_link_libraries(emulator PUBLIC convrig::headers PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(emulator PRIVATE -fopenmp-simd -fno-semantic-interposition)
# nvcc's `#pragma unroll` is unknown to GCC, and GPU code reads memory through vector types. It
# also passes tensor maps by value, which makes GCC remark on an old change of ABI.
target_compile_options(emulator PUBLIC -fno-plt -Wno-unknown-pragmas -fno-strict-aliasing -Wno-psabi)
# The switch between fibers keeps no shadow stack. These files check every access themselves, and
# instrumenting them would make the kernels under test several times slower.
set_source_files_properties(${scheduler_sources} PROPERTIES COMPILE_OPTIONS
                            "-O3;-fno-trapping-math;-fcf-protection=none;-fno-sanitize=all")
if(CONVRIG_SANITIZE)
  target_compile_definitions(emulator PRIVATE EMU_ASAN)
endif()

add_library(emu-rename OBJECT rename.c)
target_link_libraries(emu-rename PRIVATE convrig::headers)

# Plans without a device came with cuDNN 9.8.
if(TARGET cudnn-headers)
  get_directory_property(cudnn_version DIRECTORY ${PROJECT_SOURCE_DIR}/cuda DEFINITION CUDNN_VERSION)
endif()
if(cudnn_version VERSION_GREATER_EQUAL 9.8)
  add_library(deviceless-cudnn MODULE cudnn_execute.cpp cudnn_library.cpp)
  target_link_libraries(deviceless-cudnn PRIVATE emulator cudnn-headers)
  target_compile_definitions(deviceless-cudnn PRIVATE
    DEVICE_DESCRIPTION="${PROJECT_SOURCE_DIR}/tests/data/h100-deviceprop.json")
endif()

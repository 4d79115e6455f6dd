# What the backends share. Each takes only the objects that it calls.
add_library(cpu-parts STATIC common/isa.c common/memory.c common/method.c common/options.c
            common/parallel.c common/pass.c common/split.c kernels/kernels.c kernels/micro.c
            direct/compact.c direct/depthwise.c direct/direct.c
            direct/fold.c direct/inputs.c direct/item.c direct/panels.c direct/phases.c
            direct/pieces.c direct/planner.c direct/runs.c direct/scratch.c direct/weights.c
            winograd/axis.c winograd/inputs.c winograd/plan.c winograd/run.c winograd/sums.c
            winograd/tiles.c winograd/weights.c winograd/winograd.c)
target_include_directories(cpu-parts PUBLIC .)
target_link_libraries(cpu-parts PUBLIC convrig::headers OpenMP::OpenMP_C m)
foreach(kernel convert depthwise epilogue strips transforms)
  convrig_add_isa_variants(cpu-parts kernels/${kernel}.c avx2 avx512 neon avx512_shapes)
endforeach()
foreach(kernel multiply patches)
  convrig_add_isa_variants(cpu-parts kernels/${kernel}.c portable_s16 avx2 avx2_s16 avx2_u8 avx2_s8
                           avx512 avx512_s16 avx512_u8 avx512_s8 avx512_bf16
                           neon neon_s16 neon_u8 neon_s8
                           avx512_shapes shapes_s16 shapes_u8 shapes_s8 shapes_bf16)
endforeach()

add_library(gradient-parts STATIC gradient/chunk.c gradient/cut.c gradient/dense.c
            gradient/depthwise.c gradient/gradient.c gradient/item.c gradient/lanewise.c
            gradient/planner.c gradient/prefetch.c gradient/scratch.c gradient/stem.c
            gradient/winograd.c gradient/write.c kernels/gradient.c)
target_link_libraries(gradient-parts PUBLIC cpu-parts)
foreach(kernel gradient_copies gradient_lanewise gradient_rows gradient_transforms)
  convrig_add_isa_variants(gradient-parts kernels/${kernel}.c avx2 avx512 neon avx512_shapes)
endforeach()
convrig_add_isa_variants(gradient-parts kernels/gradient_outer.c avx2 avx512 avx512_bf16 neon
                         avx512_shapes shapes_bf16)

convrig_add_backend(cpu-direct direct/backend.c)
target_link_libraries(cpu-direct PRIVATE cpu-parts)

convrig_add_backend(cpu-winograd winograd/backend.c)
target_link_libraries(cpu-winograd PRIVATE cpu-parts)

find_package(Threads REQUIRED)

add_library(im2col-parts STATIC im2col/gradient.c im2col/im2col.c im2col/sgemm.c im2col/slide.c
            im2col/tiling.c)
convrig_add_isa_variants(im2col-parts im2col/copy.c avx2 avx512 neon)
convrig_add_isa_variants(im2col-parts im2col/scatter.c avx2 avx512 neon)
target_link_libraries(im2col-parts PUBLIC cpu-parts PkgConfig::openblas Threads::Threads)

convrig_add_backend(cpu-im2col im2col/backend.c)
target_link_libraries(cpu-im2col PRIVATE im2col-parts)

convrig_add_backend(cpu fastest/backend.c fastest/candidates.c fastest/tune.c)
target_link_libraries(cpu PRIVATE gradient-parts im2col-parts)
set(opt_in ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/cpu.opt-in)
file(WRITE ${opt_in} "it chooses among the other CPU backends' kernels, and more\n")
install(FILES ${opt_in} DESTINATION ${CONVRIG_BACKEND_DIR})

# Debian keeps each OpenBLAS build in its own folder. A run path there would pin the one that was
# linked, in place of the one that the system has chosen.
if(openblas_LIBRARY_DIRS MATCHES "/openblas-(pthread|openmp|serial)")
  set_target_properties(cpu cpu-im2col PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
endif()

find_package(OneDNN QUIET)
if(NOT OneDNN_FOUND)
  convrig_missing_backend(onednn "${OneDNN_REASON}")
elseif(CONVRIG_SANITIZE)
  convrig_missing_backend(onednn "the sanitizers load a C++ library that may be too old for oneDNN")
else()
  add_library(onednn-parts STATIC onednn/choose.c onednn/convolution.c onednn/describe.c
              onednn/epilogue.c onednn/guarded.c onednn/tensors.c onednn/tryout.c)
  target_link_libraries(onednn-parts PUBLIC cpu-parts OneDNN::OneDNN)
  convrig_add_backend(onednn onednn/backend.c)
  target_link_libraries(onednn PRIVATE onednn-parts)
  set(known ${PROJECT_BINARY_DIR}/${CONVRIG_BACKEND_DIR}/onednn.known.yaml)
  configure_file(onednn/onednn.known.yaml ${known} COPYONLY)
  install(FILES ${known} DESTINATION ${CONVRIG_BACKEND_DIR})
endif()

# Compiles SOURCE once for each instruction set named after it, and once for any processor, and
# adds the objects to TARGET. The source names its entry point with ISA_NAME(x), which gives x_avx2
# and so on. The caller chooses at run time, so no build is tied to the machine that made it.
set(isa_options_avx2 -mavx2 -mfma -mf16c)
set(isa_options_avx512 ${isa_options_avx2} -mavx512f -mavx512bw)
set(isa_options_neon -DNEON)
# AVX-512's tile shapes on portable vectors. It serves tests only, so it is built for a quick build.
set(isa_options_avx512_shapes -DAVX512_SHAPES -O1 -Wno-psabi)

# The micro-kernels for other formats of terms. See cpu/kernels/micro.h.
set(isa_options_portable_s16 -DFORMAT=TERMS_S16_PAIRS)
set(isa_options_avx2_s16 ${isa_options_avx2} -DFORMAT=TERMS_S16_PAIRS)
set(isa_options_avx2_u8 ${isa_options_avx2} -mavxvnni -DFORMAT=TERMS_U8_QUADS)
set(isa_options_avx2_s8 ${isa_options_avx2} -mavxvnni -DFORMAT=TERMS_S8_QUADS)
set(isa_options_avx512_s16 ${isa_options_avx512} -DFORMAT=TERMS_S16_PAIRS)
set(isa_options_avx512_u8 ${isa_options_avx512} -mavx512vnni -DFORMAT=TERMS_U8_QUADS)
set(isa_options_avx512_s8 ${isa_options_avx512} -mavx512vnni -DFORMAT=TERMS_S8_QUADS)
set(isa_options_avx512_bf16 ${isa_options_avx512} -mavx512bf16 -DFORMAT=TERMS_BF16_PAIRS)
set(isa_options_neon_s16 ${isa_options_neon} -DFORMAT=TERMS_S16_PAIRS)
set(isa_options_neon_u8 ${isa_options_neon} -march=armv8.2-a+i8mm -DFORMAT=TERMS_U8_QUADS)
set(isa_options_neon_s8 ${isa_options_neon} -march=armv8.2-a+i8mm -DFORMAT=TERMS_S8_QUADS)
set(isa_options_shapes_s16 ${isa_options_avx512_shapes} -DFORMAT=TERMS_S16_PAIRS)
set(isa_options_shapes_u8 ${isa_options_avx512_shapes} -DFORMAT=TERMS_U8_QUADS)
set(isa_options_shapes_s8 ${isa_options_avx512_shapes} -DFORMAT=TERMS_S8_QUADS)
set(isa_options_shapes_bf16 ${isa_options_avx512_shapes} -DFORMAT=TERMS_BF16_PAIRS)

function(convrig_add_isa_variants target source)
  set(sets portable ${ARGN})
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER sets EXCLUDE REGEX "^avx(2|512)(_s16|_u8|_s8|_bf16)?$")
  endif()
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(FILTER sets EXCLUDE REGEX "^neon")
  endif()
  get_filename_component(stem ${source} NAME_WE)
  foreach(isa IN LISTS sets)
    set(variant ${target}-${stem}-${isa})
    add_library(${variant} OBJECT ${source})
    target_link_libraries(${variant} PRIVATE convrig::headers)
    target_include_directories(${variant} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_options(${variant} PRIVATE ${isa_options_${isa}} -ffp-contract=fast -fopenmp-simd
                           "-DISA_NAME(name)=name##_${isa}")
    # The linter reads the source once for each command that it finds.
    if(isa MATCHES "shapes|_u8|avx2_s8|(portable|avx512)_s16")
      set_target_properties(${variant} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${variant}>)
  endforeach()
endfunction()

# Compiles SOURCE once for each instruction set named after it, and once for any processor, and
# adds the objects to TARGET. The source names its entry point with ISA_NAME(x), which gives x_avx2
# and so on. The caller chooses at run time, so no build is tied to the machine that made it.
set(isa_options_avx2 -mavx2 -mfma -mf16c)
set(isa_options_avx512 ${isa_options_avx2} -mavx512f)
# AVX-512's tile shapes on portable vectors. It serves tests only, so it is built for a quick build.
set(isa_options_avx512_shapes -DAVX512_SHAPES -O1 -Wno-psabi)

function(convrig_add_isa_variants target source)
  set(sets portable ${ARGN})
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(REMOVE_ITEM sets avx2 avx512)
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
    if(isa STREQUAL avx512_shapes)
      set_target_properties(${variant} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${variant}>)
  endforeach()
endfunction()

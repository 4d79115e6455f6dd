add_library(reference STATIC naive.c fast.c correlation.c plain_form.c)
convrig_add_isa_variants(reference tile.c avx2 avx512)
target_include_directories(reference PUBLIC .)
target_link_libraries(reference PUBLIC convrig::headers PRIVATE OpenMP::OpenMP_C)

set_source_files_properties(timing/peaks.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

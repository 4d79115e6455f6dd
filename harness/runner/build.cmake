# The callbacks sit in a kernel's inner loops, and read counters that a sanitizer does not own.
set_source_files_properties(runner/trace/record.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

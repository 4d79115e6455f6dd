if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Rows of tables leave out the fields that do not apply.
set(host_options -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CONVRIG_WERROR)
  list(APPEND host_options -Werror)
endif()
if(CONVRIG_SANITIZE)
  list(APPEND host_options -fsanitize=address,undefined -fno-sanitize-recover=all
       -fno-omit-frame-pointer -g1) # line numbers suffice, and compile faster
  add_link_options(-fsanitize=address,undefined)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_options}>")
# Nothing here reads floating-point traps or errno, and keeping them stops loops vectorising.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-trapping-math;-fno-math-errno>")
# Where every processor has an FMA, gcc would fuse products unasked, and inputs and bounds would
# differ from x86-64's. The kernels ask for it.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off>)
endif()
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

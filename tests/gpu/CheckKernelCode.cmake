# cmake -DNVCC=... -DROOT=... -DSOURCE=... -DARCHITECTURES=80,90 -DSCRATCH=... [-DWIDE_STORES=ON] -P
#
# Fails if a kernel spills or uses local memory, if ptxas has to serialise wgmma or to add a wait or
# a fence for it, or, with WIDE_STORES, if a kernel stores fewer than 16 bytes at a time.
# With -DINTEGERS=ON too, it may store eight 8-bit outputs.
cmake_minimum_required(VERSION 3.22)

string(REPLACE "," ";" architectures ${ARCHITECTURES})
file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})
get_filename_component(stem ${SOURCE} NAME_WE)

foreach(architecture ${architectures})
  execute_process(
    COMMAND ${NVCC} -std=c++17 -O3 -I${ROOT}/include -I${ROOT}/cuda -I${ROOT}/cuda/ptx -cubin
            -gencode=arch=compute_${architecture},code=sm_${architecture} -Xptxas=-v --keep ${SOURCE}
    WORKING_DIRECTORY ${SCRATCH} RESULT_VARIABLE status OUTPUT_VARIABLE report ERROR_VARIABLE report)
  string(REGEX MATCHALL "Function properties for [^\n]*\n[^\n]*" kernels "${report}")
  if(NOT status EQUAL 0 OR NOT kernels)
    message(FATAL_ERROR "ptxas reported on no kernel:\n${report}")
  endif()
  foreach(kernel ${kernels})
    if(NOT kernel MATCHES " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
      message(SEND_ERROR "local memory on sm_${architecture}: ${kernel}")
    endif()
  endforeach()
  if(report MATCHES "(Potential Performance Loss|warpgroup.[a-z]+ is injected)[^\n]*")
    message(SEND_ERROR "sm_${architecture}: ${CMAKE_MATCH_0}")
  endif()

  file(READ ${SCRATCH}/${stem}.ptx ptx)
  string(REGEX MATCHALL "st\\.global[.a-z0-9]*" stores "${ptx}")
  list(FILTER stores EXCLUDE REGEX "\\.v4\\.[bfu]32")
  if(INTEGERS)
    list(REMOVE_ITEM stores st.global.v2.b32)
  endif()
  if(WIDE_STORES AND stores)
    list(GET stores 0 store)
    message(SEND_ERROR "narrow store on sm_${architecture}: ${store}")
  endif()
  list(LENGTH kernels count)
  message(STATUS "checked ${count} kernels on sm_${architecture}")
endforeach()

# Finds oneDNN 3 with OpenMP threads: through dnnl_ROOT or CMAKE_PREFIX_PATH, where
# scripts/install-onednn.sh puts it, or in the system. Defines OneDNN::OneDNN, or says why not in
# OneDNN_REASON. oneDNN's own package file is not used, because Debian's fails without OpenCL.
set(hints ${dnnl_ROOT} $ENV{dnnl_ROOT} $ENV{DNNLROOT} ${PROJECT_SOURCE_DIR}/build/onednn)
# Not cached, so that a version installed later replaces an older one found before.
find_path(onednn_headers oneapi/dnnl/dnnl_version.h HINTS ${hints} PATH_SUFFIXES include NO_CACHE)

set(OneDNN_FOUND FALSE)
set(advice "run scripts/install-onednn.sh, or configure with -Ddnnl_ROOT=PREFIX")
if(NOT onednn_headers)
  set(OneDNN_REASON "oneDNN was not found; ${advice}")
  return()
endif()

file(READ ${onednn_headers}/oneapi/dnnl/dnnl_version.h header)
string(REGEX MATCH "_MAJOR +([0-9]+).*_MINOR +([0-9]+)" _ "${header}")
set(OneDNN_VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})
if(NOT OneDNN_VERSION MATCHES "^3\\.")
  set(OneDNN_REASON "found oneDNN ${OneDNN_VERSION}, and version 3 is needed; ${advice}")
  return()
endif()

file(STRINGS ${onednn_headers}/oneapi/dnnl/dnnl_config.h threads
     REGEX "define DNNL_CPU_THREADING_RUNTIME +DNNL_RUNTIME_OMP")
get_filename_component(prefix ${onednn_headers} DIRECTORY)
find_library(onednn_library dnnl PATHS ${prefix} NO_DEFAULT_PATH NO_CACHE
             PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
if(NOT threads)
  set(OneDNN_REASON "the oneDNN in ${prefix} is not built on OpenMP; ${advice}")
elseif(NOT onednn_library)
  set(OneDNN_REASON "${prefix} has oneDNN's headers and not its library; ${advice}")
else()
  set(OneDNN_FOUND TRUE)
  add_library(OneDNN::OneDNN SHARED IMPORTED GLOBAL)
  set_target_properties(OneDNN::OneDNN PROPERTIES IMPORTED_LOCATION ${onednn_library}
                        INTERFACE_INCLUDE_DIRECTORIES ${onednn_headers})
endif()

# The report's page is written as ordinary files in page/, and compiled into the program.
set(page_source ${CMAKE_CURRENT_BINARY_DIR}/page.c)
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
add_custom_command(OUTPUT ${page_source}
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${page_source}
                           -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
                   DEPENDS ${page_files} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
                   VERBATIM)
target_sources(layer-render PRIVATE ${page_source})

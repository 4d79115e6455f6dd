# The installed tree holds no absolute path of its own, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS convrig headers EXPORT convrig RUNTIME DESTINATION bin)
install(TARGETS convrig-worker RUNTIME DESTINATION ${CONVRIG_PRIVATE_DIR})
install(DIRECTORY include/convrig DESTINATION include PATTERN device.h EXCLUDE)

# These lie side by side as in the checkout, so that the manual's links work. The build tree links
# to them.
set(shared_folders configs docs examples)
set(shared_files README.md LICENSE)
install(DIRECTORY ${shared_folders} DESTINATION share/convrig PATTERN __pycache__ EXCLUDE)
install(FILES ${shared_files} DESTINATION share/convrig)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/convrig)
foreach(name IN LISTS shared_folders shared_files)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR}/share/convrig/${name} SYMBOLIC)
endforeach()

# `convrig nightly --shards` runs it.
install(PROGRAMS scripts/slurm.sh DESTINATION share/convrig)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/slurm.sh ${PROJECT_BINARY_DIR}/share/convrig/slurm.sh
     SYMBOLIC)

install(EXPORT convrig NAMESPACE convrig:: FILE convrig-config.cmake DESTINATION lib/cmake/convrig)
write_basic_package_version_file(convrig-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/convrig-config-version.cmake DESTINATION lib/cmake/convrig)

configure_file(cmake/convrig.pc.in convrig.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/convrig.pc DESTINATION lib/pkgconfig)

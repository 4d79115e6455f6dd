target_link_libraries(test-check-checksum_zoo PRIVATE zoo-objects)

target_link_libraries(test-check-checksum_zoo PRIVATE zoo-objects)

add_executable(checksum-cost benchmarks/checksum_cost.c)
target_link_libraries(checksum-cost PRIVATE test-support)

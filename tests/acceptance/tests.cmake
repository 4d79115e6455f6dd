add_test_library(device-with-file MODULE plugins/host_device.c acceptance/device_file.c)
add_executable(test_broken_backends acceptance/test_broken_backends.c)
target_link_libraries(test_broken_backends PRIVATE test-support)
add_test(NAME broken-backends COMMAND test_broken_backends)

find_package(re2 CONFIG REQUIRED)

add_library(filedge-regex MODULE compile.cc)
target_include_directories(filedge-regex PRIVATE "${PROJECT_BINARY_DIR}/include/read")
target_link_libraries(filedge-regex PRIVATE re2::re2)
# The sanitized tests and the fuzzers load it too. It is all RE2's code, so it needs none of their runtime.
target_compile_options(filedge-regex PRIVATE -fno-sanitize=all)
target_link_options(filedge-regex PRIVATE -fno-sanitize=all)
set_target_properties(filedge-regex PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                                               CXX_VISIBILITY_PRESET hidden COMPILE_WARNING_AS_ERROR ON)
add_dependencies(filedge_read filedge-regex)

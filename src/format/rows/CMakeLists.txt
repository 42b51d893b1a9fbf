find_package(FastFloat CONFIG REQUIRED)
include(embed_zones.cmake)

filedge_library(rows USES base pipeline format store LINKS FastFloat::fast_float TESTS_USE pipeline_yaml)
filedge_fuzzers(rows pipeline_yaml)
embed_zones(filedge_rows)

find_package(Protobuf CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

filedge_library(schema USES base http LINKS protobuf::libprotobuf simdjson::simdjson)
filedge_fuzzers(schema)

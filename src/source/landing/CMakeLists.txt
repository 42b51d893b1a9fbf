find_package(ZLIB REQUIRED)

filedge_library(landing USES base config store manifest LINKS ZLIB::ZLIB)

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

filedge_library(store USES base http LINKS PkgConfig::xxhash)

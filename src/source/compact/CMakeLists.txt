pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

filedge_library(compact USES base audit landing manifest pipeline format store LINKS PkgConfig::xxhash)

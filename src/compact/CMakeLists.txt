find_package(OpenSSL REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

filedge_library(compact USES base audit cloud land manifest pipeline read store
                LINKS OpenSSL::Crypto PkgConfig::xxhash)

pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)

filedge_library(http USES base LINKS PkgConfig::CURL)

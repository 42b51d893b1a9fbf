find_package(simdjson CONFIG REQUIRED)
find_package(simdutf CONFIG REQUIRED)
find_library(ICONV_LIBRARY iconv REQUIRED)
find_library(EXPAT_LIBRARY expat REQUIRED)
pkg_check_modules(format_libraries REQUIRED IMPORTED_TARGET libisal libzstd libutf8proc libzip)

filedge_library(format USES base config pipeline schema store
                LINKS simdjson::simdjson simdutf::simdutf PkgConfig::format_libraries "${ICONV_LIBRARY}" "${EXPAT_LIBRARY}")

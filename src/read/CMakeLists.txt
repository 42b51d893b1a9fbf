find_package(simdjson CONFIG REQUIRED)
find_package(simdutf CONFIG REQUIRED)
find_library(ICONV_LIBRARY iconv REQUIRED)
find_library(EXPAT_LIBRARY expat REQUIRED)
pkg_check_modules(read_libraries REQUIRED IMPORTED_TARGET libisal libzstd libutf8proc libzip)

filedge_library(read USES base pipeline store
                LINKS simdjson::simdjson simdutf::simdutf PkgConfig::read_libraries "${ICONV_LIBRARY}" "${EXPAT_LIBRARY}"
                      ${CMAKE_DL_LIBS}
                EXCLUDE "/module/" PARSES_INPUT)

add_subdirectory(parquet/module)
add_subdirectory(regex/module)

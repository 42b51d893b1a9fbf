find_package(yaml-cpp CONFIG REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

filedge_library(config USES base LINKS yaml-cpp::yaml-cpp PkgConfig::utf8proc)

pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

filedge_library(pipeline USES base LINKS PkgConfig::utf8proc)

pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)
find_library(libpq_library pq REQUIRED)

filedge_library(sql USES base LINKS PkgConfig::sqlite3 "${libpq_library}")

pkg_check_modules(RDKAFKA REQUIRED IMPORTED_TARGET rdkafka)

filedge_library(kafka USES base config format project queue LINKS PkgConfig::RDKAFKA)

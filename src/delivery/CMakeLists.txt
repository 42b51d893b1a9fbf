filedge_library(delivery USES base pipeline PARSES_INPUT)

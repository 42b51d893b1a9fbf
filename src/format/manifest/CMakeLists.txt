filedge_library(manifest USES base)

filedge_library(project USES base config schema)

filedge_library(deploy USES base http schema project pipeline kafka)

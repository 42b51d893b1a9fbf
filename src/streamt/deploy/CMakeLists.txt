filedge_library(deploy USES base format http schema project pipeline kafka)

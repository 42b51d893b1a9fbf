filedge_library(audit USES base sql delivery manifest pipeline rows)

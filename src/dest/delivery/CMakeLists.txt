filedge_library(delivery USES base pipeline format)

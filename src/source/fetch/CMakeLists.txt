filedge_library(fetch USES base config http landing manifest format store)

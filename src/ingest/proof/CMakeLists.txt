filedge_library(proof USES base audit delivery dest ingest manifest pipeline store)

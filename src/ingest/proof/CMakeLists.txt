filedge_library(proof USES base sql audit delivery dest format ingest manifest pipeline pipeline_yaml rows store)

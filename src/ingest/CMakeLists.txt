filedge_library(ingest USES base http sql store manifest pipeline pipeline_yaml delivery format rows dest audit)

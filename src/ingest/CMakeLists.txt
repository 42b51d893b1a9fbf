filedge_library(ingest USES base sql store manifest pipeline pipeline_yaml delivery format rows dest audit)

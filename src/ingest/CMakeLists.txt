filedge_library(ingest USES base sql cloud store manifest pipeline delivery read rows dest audit)

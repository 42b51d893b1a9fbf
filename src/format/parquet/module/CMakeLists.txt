filedge_module(parquet USES format LINKS parquet arrow)

filedge_module(parquet-writer USES dest LINKS parquet arrow)

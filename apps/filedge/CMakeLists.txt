filedge_program(filedge USES pipeline_yaml rows store audit infer ingest report compact proof)

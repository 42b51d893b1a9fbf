filedge_program(streamt USES project pipeline_yaml deploy)

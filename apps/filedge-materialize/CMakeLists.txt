filedge_program(filedge-materialize USES config kafka queue)

filedge_program(filedge-fetch USES config fetch sftp)

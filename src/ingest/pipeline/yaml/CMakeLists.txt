filedge_library(pipeline_yaml USES base config pipeline store format dest)
# Private, so that the loader's libraries see nothing of streamt.
filedge_check_layers(pipeline_yaml project)
target_link_libraries(filedge_pipeline_yaml PRIVATE filedge_project)

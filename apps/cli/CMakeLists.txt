find_package(CLI11 CONFIG REQUIRED)

filedge_library(cli USES base http LINKS CLI11::CLI11)
set_source_files_properties(run_program.cc PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

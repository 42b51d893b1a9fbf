find_package(re2 CONFIG REQUIRED)

filedge_module(regex USES format LINKS re2::re2)
add_dependencies(unit_tests filedge-regex)

find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)

filedge_library(base LINKS fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads ${CMAKE_DL_LIBS})

set_source_files_properties(version.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                                                  COMPILE_DEFINITIONS FILEDGE_VERSION="${PROJECT_VERSION}")

foreach(mode on off)
  add_library(crash_points_${mode} OBJECT crash_point_${mode}.cc)
  target_link_libraries(crash_points_${mode} PRIVATE filedge_base)
  set_target_properties(crash_points_${mode} PROPERTIES COMPILE_WARNING_AS_ERROR ON)
endforeach()

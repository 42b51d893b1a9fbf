find_package(ZLIB REQUIRED)
include(embed_web.cmake)

filedge_library(report USES base manifest pipeline audit LINKS ZLIB::ZLIB)
set_source_files_properties(server.cc PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

embed_web(filedge_report filedge_page_body body.html)
embed_web(filedge_report filedge_page_style style.css)
# Joined in this order, the scripts share one scope.
embed_web(filedge_report filedge_page_script dom.js format.js standings.js sources.js answers.js attention.js totals.js chart.js coverage.js
          files.js detail.js main.js)

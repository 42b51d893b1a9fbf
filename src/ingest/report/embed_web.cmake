# embed_web(TARGET SYMBOL FILE...)
#
# Builds the files, joined and ended by a NUL, into the library as `extern "C" const char SYMBOL[]`.
function(embed_web target symbol)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/web/" OUTPUT_VARIABLE files)
  set(assembly ".pushsection .rodata\n.globl ${symbol}\n.hidden ${symbol}\n${symbol}:\n")
  foreach(file IN LISTS files)
    # The digest is there for the compiler cache, which does not see what .incbin reads.
    file(SHA256 "${file}" digest)
    string(APPEND assembly "/* ${digest} */ .incbin \"${file}\"\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cc")
  file(CONFIGURE OUTPUT "${source}" CONTENT "asm(R\"(${assembly}.byte 0\n.popsection)\");\n")
  target_sources(${target} PRIVATE "${source}")
endfunction()

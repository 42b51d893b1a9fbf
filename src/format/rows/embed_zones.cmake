# Builds the time zone database into a library, so that no result depends on the machine's own.
# filedge_zones holds, for each zone: its name, a NUL, its size in four bytes, and its TZif file. A NUL ends it.
function(embed_zones target)
  find_path(ZONEINFO Europe/Berlin PATHS "${CMAKE_PREFIX_PATH}/share/zoneinfo" NO_DEFAULT_PATH REQUIRED)
  file(GLOB_RECURSE zones RELATIVE "${ZONEINFO}" "${ZONEINFO}/*")
  list(FILTER zones INCLUDE REGEX "^[A-Z]")
  list(REMOVE_ITEM zones Factory)

  set(assembly ".pushsection .rodata\n.globl filedge_zones\n.hidden filedge_zones\nfiledge_zones:\n")
  foreach(zone IN LISTS zones)
    string(APPEND assembly ".asciz \"${zone}\"\n.4byte 2f - 1f\n1: .incbin \"${ZONEINFO}/${zone}\"\n2:\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/zones.cc")
  file(CONFIGURE OUTPUT "${source}" CONTENT "asm(R\"(${assembly}.byte 0\n.popsection)\");\n")
  target_sources(${target} PRIVATE "${source}")
endfunction()

cmake_minimum_required(VERSION 3.29)
project(filedge VERSION 1.0.0 LANGUAGES C CXX)

option(FILEDGE_SANITIZE "The flags name a sanitizer, under which warnings are no errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH "${CMAKE_PREFIX_PATH}/lib")
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition)
add_link_options(LINKER:--as-needed)

find_package(fmt CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(GTest CONFIG REQUIRED)
enable_testing()

include(cmake/layers.cmake)
include(cmake/targets.cmake)
include(cmake/fuzz.cmake)

file(GLOB_RECURSE folders CONFIGURE_DEPENDS src/CMakeLists.txt apps/CMakeLists.txt)
foreach(list_file IN LISTS folders)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

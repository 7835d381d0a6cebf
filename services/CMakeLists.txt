# Builds a program from a folder. All but its main.c is also a library, for the unit tests.
function(lockstock_program name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name}-core STATIC ${sources})
  target_link_libraries(${name}-core PUBLIC lockstock-contract ${ARGN})
  add_executable(${name} ${folder}/main.c)
  target_link_libraries(${name} ${name}-core)
endfunction()

lockstock_program(lockstock-order order)
lockstock_program(lockstock-stock stock)
lockstock_program(lockstock-release-worker release-worker)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(http_client REQUIRED IMPORTED_TARGET
  libevent_core libevent_extra libevent_openssl openssl)
lockstock_program(lockstock cli ${CSV_LIBRARY} PkgConfig::http_client m)
add_subdirectory(gateway)

cmake_minimum_required(VERSION 3.25)
project(lockstock VERSION 0.3.0 LANGUAGES C)

set(LOCKSTOCK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(LOCKSTOCK_TESTS "Build the tests too. Turn it off for a build to install" ON)
option(LOCKSTOCK_FUZZ "Build the libFuzzer targets, which need clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE LOCKSTOCK_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Werror -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
  -Wvla -Wno-missing-field-initializers -fstack-protector-strong -fno-omit-frame-pointer
  # protobuf-c reaches every message through a pointer to its first member's type.
  -fno-strict-aliasing)
add_link_options(LINKER:--as-needed)
if(LOCKSTOCK_SANITIZE)
  add_compile_options(-fsanitize=${LOCKSTOCK_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${LOCKSTOCK_SANITIZE})
endif()
if(NOT LOCKSTOCK_TESTS)
  # What is installed should not name the folders that it was built in.
  add_compile_options(
    -ffile-prefix-map=${PROJECT_BINARY_DIR}=build -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
endif()
if(LOCKSTOCK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# NNG before 1.10 can deadlock when a peer dies. deploy/local/install-deps puts a newer one in .deps
# where the system has none.
find_package(Threads REQUIRED)
find_package(nng 1.10 CONFIG QUIET PATHS ${PROJECT_SOURCE_DIR}/.deps/nng)
if(NOT nng_FOUND)
  message(FATAL_ERROR "NNG 1.10 or newer is missing. Run deploy/local/install-deps build")
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(rabbitmq REQUIRED IMPORTED_TARGET librabbitmq)
pkg_search_module(msgpack REQUIRED IMPORTED_TARGET msgpack-c msgpack)
# Debian 13's msgpack-c.pc names a relative folder, which CMake refuses.
list(FILTER msgpack_INCLUDE_DIRS INCLUDE REGEX ^/)
set_property(TARGET PkgConfig::msgpack
  PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${msgpack_INCLUDE_DIRS})

# The C files of the given folders, relative to the current one.
function(lockstock_sources result)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

add_subdirectory(proto)
add_subdirectory(lib)
add_subdirectory(services)
if(LOCKSTOCK_TESTS)
  add_subdirectory(tests)
endif()

foreach(example IN ITEMS client hook)
  add_executable(lockstock-example-${example} docs/examples/${example}.c)
  target_link_libraries(lockstock-example-${example} lockstock-rpc)
endforeach()

include(deploy/package/install.cmake)

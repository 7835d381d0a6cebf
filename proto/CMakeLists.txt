find_program(PROTOC protoc REQUIRED)
pkg_get_variable(system_protos libprotobuf-c includedir)

file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
list(TRANSFORM protos REPLACE "(.+)\\.proto" "${generated}/\\1.pb-c.c" OUTPUT_VARIABLE sources)
list(TRANSFORM sources REPLACE "\\.c$" ".h" OUTPUT_VARIABLE headers)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND ${PROTOC} -I. -I${system_protos} --c_out=${generated} ${protos}
  # protoc-c names a struct's member after the method Return, although that is a word of C's.
  COMMAND sed -i "s/(\\*return)/(*return_)/" ${generated}/lockstock/v1/order.pb-c.h
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos}
  COMMENT "Generating structs, descriptors and stubs"
  VERBATIM)

add_library(lockstock-generated STATIC ${sources} ${headers})
target_include_directories(lockstock-generated SYSTEM PUBLIC ${generated})
target_link_libraries(lockstock-generated PUBLIC PkgConfig::protobuf)

# What the .proto files cannot say in code: limits, paging and the broker's topology.
lockstock_sources(contract contract)
add_library(lockstock-contract STATIC ${contract})
target_link_libraries(lockstock-contract PUBLIC lockstock-lib)

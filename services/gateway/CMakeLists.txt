lockstock_program(lockstock-gateway .)

# Builds files into the gateway, as the table that embedded.h declares under this name.
function(lockstock_embed table)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DTABLE=${table} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${script} ${ARGN}
    COMMENT "Generating ${table}"
    VERBATIM)
  target_sources(lockstock-gateway-core PRIVATE ${output})
endfunction()

file(GLOB console CONFIGURE_DEPENDS console/index.html console/*.js console/*.css console/*.svg)
lockstock_embed(embedded_console ${console})
lockstock_embed(embedded_openapi_frame ${CMAKE_CURRENT_SOURCE_DIR}/openapi/frame.json)

# The OpenAPI description takes its comments from a descriptor set, and needs the code to read one.
pkg_get_variable(system_protos libprotobuf-c includedir)
file(GLOB_RECURSE protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/descriptors.pb)
set(reader ${PROJECT_BINARY_DIR}/generated/google/protobuf/descriptor.pb-c)
add_custom_command(
  OUTPUT ${descriptors}
  COMMAND ${PROTOC} -I${PROJECT_SOURCE_DIR}/proto -I${system_protos} --include_source_info
          --descriptor_set_out=${descriptors} ${protos}
  DEPENDS ${protos}
  VERBATIM)
add_custom_command(
  OUTPUT ${reader}.c ${reader}.h
  COMMAND ${PROTOC} -I${system_protos} --c_out=${PROJECT_BINARY_DIR}/generated
          google/protobuf/descriptor.proto
  VERBATIM)
target_sources(lockstock-gateway-core PRIVATE ${reader}.c ${reader}.h)
lockstock_embed(embedded_descriptors ${descriptors})

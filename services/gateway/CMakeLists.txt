pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
lockstock_program(lockstock-gateway . PkgConfig::microhttpd)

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

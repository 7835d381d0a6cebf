# install_unit(NAME SECRET... [CHECKS_TOKENS]): a unit for lockstock-NAME that is handed only these
# secrets, and with CHECKS_TOKENS the folder of the tokens file.
function(install_unit name)
  cmake_parse_arguments(PARSE_ARGV 1 unit CHECKS_TOKENS "" "")
  set(callers)
  if(unit_CHECKS_TOKENS)
    set(callers "BindReadOnlyPaths=-/etc/lockstock/secrets/callers:/run/lockstock/callers\n")
  endif()
  set(credentials)
  foreach(secret IN LISTS unit_UNPARSED_ARGUMENTS)
    string(MAKE_C_IDENTIFIER ${secret} variable)
    string(TOUPPER ${variable} variable)
    string(APPEND credentials
      "LoadCredential=${secret}:/etc/lockstock/secrets/${secret}\n"
      "Environment=LOCKSTOCK_${variable}_FILE=%d/${secret}\n")
  endforeach()
  set(unit ${PROJECT_BINARY_DIR}/package/lockstock-${name}.service)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/lockstock.service.in ${unit} @ONLY)
  install(FILES ${unit} DESTINATION lib/systemd/system)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/settings/${name}.conf DESTINATION share/lockstock/settings)
endfunction()

install_unit(order order-db amqp-url token shop-token CHECKS_TOKENS)
install_unit(stock stock-db amqp-url token shop-token CHECKS_TOKENS)
install_unit(release-worker amqp-url token)
install_unit(webhook webhook-url webhook-secret token)
install_unit(gateway token shop-token CHECKS_TOKENS)

# Each C file is one target. Every build compiles them, so that they are linted and cannot rot.
lockstock_sources(sources .)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_library(fuzz-${name}-object OBJECT ${source})
  target_link_libraries(fuzz-${name}-object PUBLIC
    lockstock-release-worker-core lockstock-message-types)
  if(LOCKSTOCK_FUZZ)
    add_executable(fuzz-${name})
    target_link_libraries(fuzz-${name} fuzz-${name}-object)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()

# Only the parsers and the rules: the rest of these programs would only slow the build.
if(LOCKSTOCK_FUZZ)
  lockstock_sources(parsers ../../services/cli/parse)
  target_sources(fuzz-cli_values PRIVATE ${parsers})
  lockstock_sources(csv ../../services/cli/csv)
  lockstock_sources(files ../../services/cli/stock/files)
  target_sources(fuzz-stock_file PRIVATE ${csv} ${files} ../../services/cli/parse/moment.c)
  target_link_libraries(fuzz-stock_file ${CSV_LIBRARY} PkgConfig::workbook)
  lockstock_sources(order_rules ../../services/order/rules)
  lockstock_sources(stock_rules ../../services/stock/rules)
  target_sources(fuzz-change PRIVATE ${order_rules} ${stock_rules}
    ../../services/order/requests.c ../../services/stock/validate.c)
  target_sources(fuzz-request PRIVATE ../../services/stock/validate.c)
  set(gateway ${PROJECT_SOURCE_DIR}/services/gateway)
  target_sources(fuzz-http_headers PRIVATE ${gateway}/headers.c)
  target_sources(fuzz-http_target PRIVATE
    ${gateway}/target.c ${gateway}/routes.c ${gateway}/binding.c)
endif()

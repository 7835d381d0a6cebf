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

# Only the parsers: the rest of the command line would add half to the build's time.
if(LOCKSTOCK_FUZZ)
  lockstock_sources(parsers ../../services/cli/parse)
  target_sources(fuzz-cli_values PRIVATE ${parsers})
endif()

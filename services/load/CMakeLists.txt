# The load tester, as a library. Its command is in services/cli/load.
lockstock_sources(sources . cleanup show)
add_library(lockstock-load STATIC ${sources})
target_link_libraries(lockstock-load PUBLIC lockstock-contract m)

lockstock_sources(sources . ledger)
add_executable(lockstock-simulation ${sources} ../unit/support/dice.c)
target_link_libraries(lockstock-simulation lockstock-order-core lockstock-stock-core)

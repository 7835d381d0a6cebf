# No test may reach code that calls NNG. Its Mbed TLS would then be loaded beside the one that
# Criterion brings through libgit2, and two versions corrupt the heap at startup.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(lockstock-unit-tests ${sources})
target_link_libraries(lockstock-unit-tests
  lockstock-core lockstock-order-core lockstock-stock-core lockstock-release-worker-core
  lockstock-message-types PkgConfig::criterion)

# Each FAKE(name) in support/fake_*.c takes that function's place; see support/fake_db.h.
file(GLOB fakes CONFIGURE_DEPENDS support/fake_*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fakes})
foreach(fake IN LISTS fakes)
  file(READ ${fake} text)
  string(REGEX MATCHALL "\nFAKE\\([a-z_]+" names "${text}")
  list(TRANSFORM names REPLACE "\nFAKE\\(" "LINKER:--wrap=")
  target_link_options(lockstock-unit-tests PRIVATE ${names})
endforeach()

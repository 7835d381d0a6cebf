# A list of every generated message type, so that a new message is tested without being named.
get_target_property(headers lockstock-generated SOURCES)
list(FILTER headers INCLUDE REGEX "\\.h$")
set(script ${CMAKE_CURRENT_SOURCE_DIR}/unit/support/message_types.cmake)
add_custom_command(
  OUTPUT message_types.c
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DOUTPUT=message_types.c -P ${script}
  DEPENDS lockstock-generated ${script}
  VERBATIM)
add_library(lockstock-message-types STATIC message_types.c)
target_link_libraries(lockstock-message-types PUBLIC lockstock-generated)

add_subdirectory(fuzz)
add_subdirectory(load)
add_subdirectory(simulation)

pkg_check_modules(criterion IMPORTED_TARGET criterion)
if(criterion_FOUND)
  add_subdirectory(unit)
endif()

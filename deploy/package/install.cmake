# What `cmake --install` puts under the prefix. The folders are fixed, because the parts find each
# other by relative paths. The component "programs" is all that the container image needs.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(staged ${PROJECT_BINARY_DIR}/package)
set(servers lockstock-order lockstock-stock lockstock-release-worker lockstock-gateway
  lockstock-webhook)
set(programs lockstock ${servers})
set(private_lib lib/lockstock)
set(stack_home libexec/lockstock)

# install_link(TARGET FOLDER NAME)
function(install_link target folder name)
  file(MAKE_DIRECTORY ${staged}/links/${folder})
  file(CREATE_LINK ${target} ${staged}/links/${folder}/${name} SYMBOLIC)
  install(FILES ${staged}/links/${folder}/${name} DESTINATION ${folder})
endfunction()

install(TARGETS ${programs} DESTINATION bin COMPONENT programs)

# An NNG that is not the system's comes along, with its TLS library.
get_target_property(nng_file nng::nng LOCATION)
set(nng_flags -lnng)
if(nng_file MATCHES "\\.so" AND NOT nng_file MATCHES "^(/usr)?/lib")
  cmake_path(GET nng_file PARENT_PATH nng_folder)
  file(GLOB carried ${nng_folder}/libnng.so* ${nng_folder}/libmbed*.so*)
  install(FILES ${carried} DESTINATION ${private_lib} COMPONENT programs)
  install(FILES ${here}/carried-libraries.txt /usr/share/common-licenses/Apache-2.0
    DESTINATION share/doc/lockstock/licences COMPONENT programs OPTIONAL)
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../${private_lib})
  set_target_properties(lockstock-example-hook PROPERTIES
    INSTALL_RPATH $ORIGIN/../../../${private_lib})
  set(nng_flags "-L\${prefix}/${private_lib} -Wl,-rpath,\${prefix}/${private_lib} -lnng")
endif()

# The programs describe themselves, so their manuals cannot drift.
add_custom_command(
  OUTPUT ${staged}/man1/lockstock.1 ${staged}/completions/lockstock
  COMMAND ${here}/write-manuals $<TARGET_FILE_DIR:lockstock> ${staged} ${servers}
  DEPENDS ${here}/write-manuals ${programs}
  COMMENT "Generating man pages and completion"
  VERBATIM)
add_custom_target(lockstock-manuals ALL DEPENDS ${staged}/man1/lockstock.1)
install(DIRECTORY ${staged}/man1 DESTINATION share/man)
install(DIRECTORY ${staged}/completions DESTINATION share/bash-completion)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/lockstock)
install(DIRECTORY docs DESTINATION share/doc/lockstock
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY proto DESTINATION share/lockstock
  FILES_MATCHING PATTERN *.proto PATTERN contract EXCLUDE)
install(DIRECTORY deploy/monitoring DESTINATION share/lockstock OPTIONAL)

# The C library: what a client and a hook need.
set(public_headers "")
function(install_headers root)
  foreach(header IN LISTS ARGN)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${root}/${header} DESTINATION include/lockstock/${folder})
    list(APPEND public_headers ${root}/${header})
  endforeach()
  return(PROPAGATE public_headers)
endfunction()
install_headers(${PROJECT_SOURCE_DIR}
  lib/base/arena.h lib/base/backoff.h lib/base/burst.h lib/base/bytes.h lib/base/clock.h
  lib/base/status.h lib/base/tls.h lib/rpc/call.h lib/rpc/client.h lib/rpc/server.h)
install_headers(${PROJECT_BINARY_DIR}/generated
  lockstock/v1/common.pb-c.h lockstock/v1/hook.pb-c.h lockstock/v1/order.pb-c.h
  lockstock/v1/stock.pb-c.h lockstock/rpc/v1/feed.pb-c.h lockstock/rpc/v1/recovery.pb-c.h)
add_custom_command(
  OUTPUT ${staged}/liblockstock.a
  COMMAND ${here}/merge-library ${staged}/liblockstock.a
          $<TARGET_FILE:lockstock-rpc> $<TARGET_FILE:lockstock-generated> ${public_headers}
  DEPENDS ${here}/merge-library lockstock-rpc lockstock-generated
  COMMENT "Merging the C library"
  VERBATIM)
add_custom_target(lockstock-library ALL DEPENDS ${staged}/liblockstock.a)
install(FILES ${staged}/liblockstock.a DESTINATION lib)
configure_file(${here}/lockstock.pc.in ${staged}/lockstock.pc @ONLY)
install(FILES ${staged}/lockstock.pc DESTINATION lib/pkgconfig)

# The private stack. Its own bin folder adds the demo's hook to the programs.
install(DIRECTORY deploy/local/ DESTINATION ${stack_home}
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES deploy/k8s/components/cluster/haproxy.cfg DESTINATION ${stack_home})
install(TARGETS lockstock-example-hook DESTINATION ${stack_home}/bin)
foreach(program IN LISTS programs)
  install_link(../../../bin/${program} ${stack_home}/bin ${program})
endforeach()
install_link(../${stack_home}/stack bin lockstock-stack)

include(${here}/../systemd/units.cmake)

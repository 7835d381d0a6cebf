# What a client or a hook needs. It is also installed, as the C library.
lockstock_sources(sources base codec rpc)
add_library(lockstock-rpc STATIC ${sources})
target_include_directories(lockstock-rpc PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(lockstock-rpc PUBLIC
  lockstock-generated Threads::Threads nng::nng
  PkgConfig::glib PkgConfig::jansson PkgConfig::msgpack)

lockstock_sources(sources batch db feed http mq outbox runtime)
add_library(lockstock-lib STATIC ${sources})
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET gnutls)
pkg_check_modules(libevent REQUIRED IMPORTED_TARGET libevent_core libevent_extra libevent_openssl)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl>=3)
target_link_libraries(lockstock-lib PUBLIC
  lockstock-rpc PkgConfig::mariadb PkgConfig::microhttpd PkgConfig::openssl PkgConfig::rabbitmq
  PkgConfig::gnutls PkgConfig::libevent)

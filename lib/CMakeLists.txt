lockstock_sources(sources base batch codec db mq outbox rpc runtime)
add_library(lockstock-lib STATIC ${sources})
target_include_directories(lockstock-lib PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(lockstock-lib PUBLIC
  lockstock-generated Threads::Threads nng::nng
  PkgConfig::glib PkgConfig::jansson PkgConfig::mariadb PkgConfig::msgpack PkgConfig::rabbitmq)

# shellcheck shell=bash
# The private RabbitMQ node and its own Erlang port mapper, in DIR/rabbitmq.

adopt_wanted_rabbitmq() {
    [[ ${LOCKSTOCK_RABBITMQ:-$RABBITMQ_VERSION} != "$RABBITMQ_VERSION" ]] || return 0
    [[ $LOCKSTOCK_RABBITMQ =~ ^(system|[0-9]+(\.[0-9]+)+)$ ]] ||
        die "LOCKSTOCK_RABBITMQ must be \"system\" or a version such as 4.2"
    [[ ! -d $DIR/rabbitmq/data ]] ||
        die "$DIR holds the data of RabbitMQ \"$RABBITMQ_VERSION\"; give another version another --dir"
    RABBITMQ_VERSION=$LOCKSTOCK_RABBITMQ
}

# Sets RABBITMQ_SERVER, and ERLANG_PATH to a PATH that finds the Erlang it was built for.
provide_rabbitmq() {
    if [[ $RABBITMQ_VERSION == system ]]; then
        # The wrapper in /usr/sbin would switch to the system broker's user.
        RABBITMQ_SERVER=/usr/lib/rabbitmq/bin/rabbitmq-server
        ERLANG_PATH=/usr/bin:/bin
    else
        local prefix=$CHECKOUT/.deps/rabbitmq-$RABBITMQ_VERSION
        "$HERE/install-deps" "rabbitmq-$RABBITMQ_VERSION"
        RABBITMQ_SERVER=$prefix/lib/rabbitmq/sbin/rabbitmq-server
        ERLANG_PATH=$prefix/bin:/usr/bin:/bin
    fi
    [[ -x $RABBITMQ_SERVER ]] || die "$RABBITMQ_SERVER is missing; run $HERE/install-deps servers"
}

launch_rabbitmq() {
    local home=$DIR/rabbitmq
    provide_rabbitmq
    require_free_port rabbitmq
    require_free_port erlang-distribution
    mkdir -p "$home"
    chmod 700 "$home"
    rabbitmq_config | write_private "$home/rabbitmq.conf"
    say '[].' >"$home/enabled_plugins"
    : >"$home/rabbitmq-env.conf"
    # Erlang's own cookie would be guessable.
    random_secret | write_private "$home/.erlang.cookie"
    resume_process epmd || start_epmd
    spawn rabbitmq run_rabbitmq "$home"
}

await_rabbitmq() {
    await_log rabbitmq 'Server startup complete'
    await rabbitmq port_is_taken "$(port_of rabbitmq)"
}

start_epmd() {
    require_free_port epmd
    spawn epmd become env -i PATH="$ERLANG_PATH" epmd -address 127.0.0.1 -port "$(port_of epmd)"
    await epmd port_is_taken "$(port_of epmd)"
}

rabbitmq_config() {
    cat <<CONF
listeners.tcp.1 = $(address_of rabbitmq)
default_user = lockstock
default_pass = $AMQP_PASSWORD
log.console = true
log.console.use_colors = off
log.file = false
CONF
}

run_rabbitmq() {
    local home=$1
    cd "$home" || exit
    local variables=(
        PATH="$ERLANG_PATH"
        HOME="$home"
        LANG=C.UTF-8
        ERL_EPMD_PORT="$(port_of epmd)"
        ERL_FLAGS='-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}'
        RABBITMQ_NODENAME=lockstock@localhost
        RABBITMQ_DIST_PORT="$(port_of erlang-distribution)"
        RABBITMQ_CONFIG_FILE="$home/rabbitmq.conf"
        RABBITMQ_CONFIG_FILES="$home/conf.d"
        RABBITMQ_ADVANCED_CONFIG_FILE="$home/advanced.config"
        RABBITMQ_CONF_ENV_FILE="$home/rabbitmq-env.conf"
        RABBITMQ_ENABLED_PLUGINS_FILE="$home/enabled_plugins"
        RABBITMQ_MNESIA_BASE="$home/data"
        RABBITMQ_LOG_BASE="$home/log"
        RABBITMQ_PID_FILE="$home/server.pid"
        # The cores are shared with the services: do not spin on them, and do not pin to them.
        RABBITMQ_SCHEDULER_BUSY_WAIT_THRESHOLD=none
        RABBITMQ_SCHEDULER_BIND_TYPE=u
        # This makes the script exec Erlang instead of forking it, so that our pid is the broker's.
        RABBITMQ_ALLOW_INPUT=true
    )
    become env -i "${variables[@]}" "$RABBITMQ_SERVER" -noinput +Bd
}

# shellcheck shell=bash
# The private RabbitMQ nodes, each in DIR/NAME, and their own Erlang port mapper.

# With a plugin's flags on too, a node of 3.10 may crash if another starts at the same moment.
CORE_FEATURE_FLAGS=(
    classic_mirrored_queue_version implicit_default_bindings maintenance_mode_status quorum_queue
    stream_queue user_limits virtual_host_metadata
)

adopt_wanted_rabbitmq() {
    [[ ${LOCKSTOCK_RABBITMQ:-$RABBITMQ_VERSION} != "$RABBITMQ_VERSION" ]] || return 0
    [[ $LOCKSTOCK_RABBITMQ =~ ^(system|[0-9]+(\.[0-9]+)+)$ ]] ||
        die "LOCKSTOCK_RABBITMQ must be \"system\" or a version such as 4.2"
    [[ ! -d $DIR/${BROKERS[0]}/data ]] ||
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
    local home=$DIR/$1 plugins='' is_founder=false
    provide_rabbitmq
    require_free_port "$1"
    require_free_port "$(beside "$1" erlang-distribution)"
    if is_cluster; then
        plugins=rabbitmq_management
        require_free_port "$(beside "$1" rabbitmq-management)"
        any_broker_has_run || is_founder=true
    fi
    mkdir -p "$home"
    chmod 700 "$home"
    rabbitmq_config "$1" | write_private "$home/rabbitmq.conf"
    say "[$plugins]." >"$home/enabled_plugins"
    : >"$home/rabbitmq-env.conf"
    # Erlang's own cookie would be guessable.
    say "$ERLANG_COOKIE" | write_private "$home/.erlang.cookie"
    resume_process epmd || start_epmd
    spawn "$1" run_rabbitmq "$1"
    # Else the next node could found a cluster too.
    if $is_founder; then await_broker "$1"; fi
}

any_broker_has_run() {
    local node
    for node in "${BROKERS[@]}"; do
        [[ ! -d $DIR/$node/data ]] || return 0
    done
    return 1
}

await_rabbitmq() { awaits_peers "$1" "${BROKERS[@]}" || await_broker "$1"; }

await_broker() {
    await_log "$1" 'Server startup complete'
    await "$1" serves_rabbitmq "$1"
}

serves_rabbitmq() { port_is_taken "$(port_of "$1")"; }

erlang_node_of() { say "$(beside "$1" lockstock)@localhost"; }

start_epmd() {
    require_free_port epmd
    spawn epmd become env -i PATH="$ERLANG_PATH" epmd -address 127.0.0.1 -port "$(port_of epmd)"
    await epmd port_is_taken "$(port_of epmd)"
}

rabbitmq_config() {
    cat <<CONF
listeners.tcp.1 = $(address_of "$1")
default_user = lockstock
default_pass = $AMQP_PASSWORD
log.console = true
log.console.use_colors = off
log.file = false
CONF
    if is_cluster; then rabbitmq_cluster_config "$1"; fi
}

rabbitmq_cluster_config() {
    local node entry
    cat <<CONF
net_ticktime = 5
# Like pause_minority, which would leave a node apart for good after a freeze.
cluster_partition_handling = pause_if_all_down
cluster_partition_handling.pause_if_all_down.recover = autoheal
management.tcp.ip = 127.0.0.1
management.tcp.port = $(port_of "$(beside "$1" rabbitmq-management)")
management_agent.disable_metrics_collector = true
cluster_formation.peer_discovery_backend = classic_config
cluster_formation.discovery_retry_limit = 600
CONF
    for node in "${BROKERS[@]}"; do
        entry="nodes.${node##*-} = $(erlang_node_of "$node")"
        [[ $node == "$1" ]] || say "cluster_partition_handling.pause_if_all_down.$entry"
        # A new node joins those that have run before, so the first has nobody to wait for.
        [[ $node != "$1" && ! -d $DIR/$node/data ]] || say "cluster_formation.classic_config.$entry"
    done
}

run_rabbitmq() {
    local home=$DIR/$1
    cd "$home" || exit
    local variables=(
        PATH="$ERLANG_PATH"
        HOME="$home"
        LANG=C.UTF-8
        ERL_EPMD_PORT="$(port_of epmd)"
        ERL_FLAGS='-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}'
        RABBITMQ_NODENAME="$(erlang_node_of "$1")"
        RABBITMQ_DIST_PORT="$(port_of "$(beside "$1" erlang-distribution)")"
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
    if is_cluster && [[ $(realpath "$RABBITMQ_SERVER") == */rabbitmq_server-3.10.* ]]; then
        variables+=(RABBITMQ_FEATURE_FLAGS="$(IFS=, && say "${CORE_FEATURE_FLAGS[*]}")")
    fi
    become env -i "${variables[@]}" "$RABBITMQ_SERVER" -noinput +Bd
}

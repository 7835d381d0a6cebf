# shellcheck shell=bash
# Lockstock's own programs. To add one, name it here, and its ports in PORT_OFFSETS.

SERVICES=(order stock release-worker gateway webhook)

listen_variable_of() {
    local name=${1^^}
    say "LOCKSTOCK_${name//-/_}_LISTEN"
}

listens_on_own_port() { has_port "$1" && [[ ! -v $(listen_variable_of "$1") ]]; }

# A folder of ready programs may lack the gateway, which nothing else needs.
is_left_out() {
    case $1 in
    gateway) [[ ! -x $BIN_DIR/lockstock-gateway ]] ;;
    webhook) ! has_receiver ;;
    *) false ;;
    esac && process_is_gone "$1"
}

forget_left_out() {
    local service kept=()
    if is_left_out gateway; then warn "$BIN_DIR has no lockstock-gateway; going on without it"; fi
    for service in "${SERVICES[@]}"; do
        is_left_out "$service" || kept+=("$service")
    done
    SERVICES=("${kept[@]}")
    PARTS=("${SERVERS[@]}" "${SERVICES[@]}")
}

launch_service() {
    local program=$BIN_DIR/lockstock-$1
    [[ $1 != webhook ]] || has_receiver || die "webhook needs a receiver: set LOCKSTOCK_WEBHOOK_URL"
    [[ -x $program ]] || die "$program is missing; run \"stack up\", or set LOCKSTOCK_BIN_DIR"
    if listens_on_own_port "$1"; then require_free_port "$1"; fi
    [[ -v LOCKSTOCK_METRICS_LISTEN ]] || require_free_port "$1-metrics"
    spawn "$1" run_service "$1" "$program"
}

run_service() {
    export_own_variables
    if [[ $1 == webhook ]]; then export_receiver; fi
    if listens_on_own_port "$1"; then
        export "$(listen_variable_of "$1")=${OWN[${1^^}_URL]}"
    fi
    export LOCKSTOCK_METRICS_LISTEN=${LOCKSTOCK_METRICS_LISTEN-http://$(address_of "$1-metrics")}
    become "$2"
}

await_service() {
    await_message "$1" started
    # One that was running already may have been given other servers than this caller's.
    was_spawned "$1" || return 0
    case $1 in
    order) await_connection order mariadb ORDER_DB 'database ready' ;;
    stock) await_connection stock mariadb STOCK_DB 'database ready' ;;
    release-worker) await_connection release-worker rabbitmq AMQP_URL consuming ;;
    esac
}

await_message() { await_log "$1" "\"message\":\"$2\""; }

# await_connection SERVICE SERVER VARIABLE MESSAGE: a service starts without its server too, so
# this waits only for one that is the stack's own and is running.
await_connection() {
    if process_is_running "$2" && ! is_overridden "$3"; then await_message "$1" "$4"; fi
}

services_are_healthy() (
    export_own_variables
    "$BIN_DIR/lockstock" status >"$STATE_DIR/health" 2>&1
)

# Services that outlived a server's crash need a moment to find it again.
await_health() {
    wait_until "$READY_SECONDS" services_are_healthy || {
        cat "$STATE_DIR/health" >&2
        die "the services are not healthy after $READY_SECONDS s; their logs are in $DIR"
    }
}

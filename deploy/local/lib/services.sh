# shellcheck shell=bash
# Lockstock's own programs.

listen_variable_of() {
    local name
    name=$(kind_of "$1")
    name=${name^^}
    say "LOCKSTOCK_${name//-/_}_LISTEN"
}

listens_on_own_port() { has_port "$1" && [[ ! -v $(listen_variable_of "$1") ]]; }

metrics_of() { beside "$1" "$(kind_of "$1")-metrics"; }

# A folder of ready programs may lack the gateway, which nothing else needs.
is_left_out() {
    case $1 in
    gateway*) [[ ! -x $BIN_DIR/lockstock-gateway ]] ;;
    webhook*) ! has_receiver ;;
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
    PARTS=("${SERVERS[@]}" "${PROXIES[@]}" "${SERVICES[@]}")
}

launch_service() {
    local program
    program=$BIN_DIR/lockstock-$(kind_of "$1")
    [[ $1 != webhook* ]] || has_receiver || die "$1 needs a receiver: set LOCKSTOCK_WEBHOOK_URL"
    [[ -x $program ]] || die "$program is missing; run \"stack up\", or set LOCKSTOCK_BIN_DIR"
    if listens_on_own_port "$1"; then require_free_port "$1"; fi
    [[ -v LOCKSTOCK_METRICS_LISTEN ]] || require_free_port "$(metrics_of "$1")"
    spawn "$1" run_service "$1" "$program"
}

run_service() {
    local scheme=tcp
    if [[ $1 == gateway* ]]; then scheme=http; fi
    export_own_variables
    if is_cluster; then use_own_proxy "$1"; fi
    if [[ $1 == webhook* ]]; then export_receiver; fi
    if listens_on_own_port "$1"; then
        export "$(listen_variable_of "$1")=$scheme://$(address_of "$1")"
    fi
    export LOCKSTOCK_METRICS_LISTEN=${LOCKSTOCK_METRICS_LISTEN-http://$(address_of "$(metrics_of "$1")")}
    become "$2"
}

# As if each replica shared a machine with the proxy of its number.
use_own_proxy() {
    local name first own
    first=$(address_of proxy-1)
    own=$(address_of "$(beside "$1" proxy)")
    for name in ORDER_DB STOCK_DB; do
        is_overridden "$name" || export "LOCKSTOCK_$name=${OWN[$name]/"$first"/$own}"
    done
}

await_service() {
    await_message "$1" started
    # One that was running already may have been given other servers than this caller's.
    was_spawned "$1" || return 0
    case $1 in
    order*) await_database "$1" ORDER_DB ;;
    stock*) await_database "$1" STOCK_DB ;;
    release-worker*) await_connection "$1" AMQP_URL consuming "${BROKERS[@]}" ;;
    esac
}

await_message() { await_log "$1" "\"message\":\"$2\""; }

await_database() {
    if is_cluster && ! process_is_running "$(beside "$1" proxy)"; then return 0; fi
    await_connection "$1" "$2" 'database ready' "${DATABASES[@]}"
}

# await_connection SERVICE VARIABLE MESSAGE SERVER...: a service starts without its server too, so
# this waits only for one that is the stack's own and is running.
await_connection() {
    if any_serves "${@:4}" && ! is_overridden "$2"; then await_message "$1" "$3"; fi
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

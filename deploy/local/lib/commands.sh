# shellcheck shell=bash
# The stack script's commands.

command_up() {
    open_stack
    provide_programs
    forget_left_out
    save_settings
    local overrides
    overrides=$(list_overrides)
    [[ -z $overrides ]] || warn "your environment overrides the stack's own $overrides"
    if is_cluster; then say "Starting the servers, which takes up to a minute."; fi
    start_parts "${SERVERS[@]}"
    start_parts "${PROXIES[@]}"
    start_parts "${SERVICES[@]}"
    if [[ -z $overrides ]] && ! all_were_spawned; then await_health; fi
    remember_receiver
    keep_spawned
    show_status "${PARTS[@]}"
    show_first_steps
    all_were_spawned ||
        say "Parts that were already running keep their settings. To restart them, stop it and run up again."
}

command_start() {
    open_stack
    adopt_wanted_programs
    save_settings
    start_parts "$1"
    remember_receiver
    keep_spawned
    show_status "$1"
}

command_down() {
    stack_exists || return 0
    lock_stack
    stop_parts "${PARTS[@]}"
    say "The stack is down. Its data stays in $DIR"
}

command_stop() {
    stack_exists || return 0
    lock_stack
    stop_parts "$1"
}

command_status() {
    stack_exists || {
        warn "there is no stack in $DIR"
        exit 3
    }
    load_settings
    (($#)) || forget_left_out
    (($#)) || set -- "${PARTS[@]}"
    show_status "$@"
    all_are_running "$@" || exit 3
}

command_logs() {
    [[ -f $(log_of "$1") ]] || die "$1 has never run in $DIR"
    cat "$(log_of "$1")"
}

command_demo() {
    local base_port
    provide_programs
    base_port=${WANTED_BASE_PORT:-$(find_spare_base_port)}
    exec /usr/bin/python3 -BEsu "$HERE/demo" --bin-dir "$BIN_DIR" \
        --base-port "$base_port" ${WANTED_DIR:+--parent-dir "$DIR"}
}

# Prepares to start things. Until keep_spawned, a failure or a signal stops what has been started.
open_stack() {
    lock_stack
    load_settings
    adopt_wanted_base_port
    adopt_wanted_rabbitmq
    if is_cluster && ! has_cluster_servers; then "$HERE/install-deps" servers cluster; fi
    trap 'stop_parts "${SPAWNED[@]}"' EXIT
}

keep_spawned() { trap - EXIT; }

all_were_spawned() {
    local part
    for part in "${PARTS[@]}"; do
        was_spawned "$part" || return 1
    done
}

start_parts() {
    local part
    for part; do
        if ! resume_process "$part"; then for_part launch "$part"; fi
    done
    for part; do
        for_part await "$part"
    done
}

# Services go first, so that they can finish their calls, and epmd goes after its brokers.
stop_parts() {
    local part services=() nodes=() servers=()
    for part; do
        case $part in
        epmd) ;;
        mariadb-?) nodes+=("$part") ;;
        mariadb | rabbitmq* | proxy-?) servers+=("$part") ;;
        *) services+=("$part") ;;
        esac
    done
    stop_processes "${services[@]}"
    stop_processes "${servers[@]}"
    stop_galera "${nodes[@]}"
    if all_are_gone "${BROKERS[@]}"; then stop_processes epmd; fi
}

show_status() {
    local part address pid width=15
    if is_cluster; then width=17; fi
    for part; do
        address='' pid=''
        if has_port "$part"; then address=$(address_of "$part"); fi
        if find_process "$part"; then pid="pid $PID"; fi
        printf '%-*s %-8s %-16s %s\n' "$width" "$part" "$(process_state "$part")" "$address" "$pid"
    done
}

show_first_steps() {
    local console=
    is_left_out gateway ||
        console="The console is at ${OWN[GATEWAY_URL]}; sign in with \$LOCKSTOCK_TOKEN."$'\n'
    cat <<STEPS

Lockstock is up. Place a first order:

    . $(shell_quote "$DIR/env")
    lockstock stock count TEA 10
    lockstock order submit o-1 TEA:2

${console}Stop it with: $(shell_quote "$0") down${WANTED_DIR:+ --dir $(shell_quote "$DIR")}
STEPS
}

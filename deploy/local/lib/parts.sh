# shellcheck shell=bash
# The parts of a stack. A part's name is its kind, and in a cluster also a number: order, order-2.

# To add a program, name it here, and its ports in PORT_OFFSETS.
PROGRAMS=(order stock release-worker gateway webhook)

is_cluster() { $IS_CLUSTER; }

kind_of() { say "${1%-[0-9]}"; }

# beside PART KIND: the name of that kind with the part's number, if it has one.
beside() { say "$2${1#"${1%-[0-9]}"}"; }

parts_of() {
    local kind
    for kind; do
        if ! is_cluster; then
            [[ $kind == proxy ]] || say "$kind"
        elif is_one_of "$kind" mariadb rabbitmq; then
            printf '%s\n' "$kind"-{1,2,3}
        else
            printf '%s\n' "$kind"-{1,2}
        fi
    done
}

name_parts() {
    if [[ -e $STATE_DIR/is-cluster ]]; then
        IS_CLUSTER=true
    elif is_cluster && stack_exists; then
        die "$DIR holds a stack that is not a cluster; give the cluster another --dir"
    fi
    mapfile -t DATABASES < <(parts_of mariadb)
    mapfile -t BROKERS < <(parts_of rabbitmq)
    mapfile -t PROXIES < <(parts_of proxy)
    mapfile -t SERVICES < <(parts_of "${PROGRAMS[@]}")
    SERVERS=("${DATABASES[@]}" "${BROKERS[@]}")
    PARTS=("${SERVERS[@]}" "${PROXIES[@]}" "${SERVICES[@]}")
}

# for_part ACTION NAME: calls a server's own function, or the one that all services share.
for_part() {
    local kind
    kind=$(kind_of "$2")
    if is_one_of "$kind" "${PROGRAMS[@]}"; then kind=service; fi
    if is_cluster && [[ $kind == mariadb ]]; then kind=galera; fi
    "$1_$kind" "$2"
}

any_serves() {
    local server
    for server; do
        if process_is_running "$server" && for_part serves "$server"; then return 0; fi
    done
    return 1
}

# awaits_peers NODE PEER...: a cluster that is down may need all of its nodes to come back, since
# any one of them may have the latest data. So a node that starts before the last is left waiting.
awaits_peers() {
    ! all_are_running "${@:2}" && ! any_serves "${@:2}" && process_is_running "$1" &&
        say "$1 may wait for the other nodes; start them too."
}

# shellcheck shell=bash
# Which port each part listens on, and whether it is free.

DEFAULT_BASE_PORT=7400
PORT_COUNT=50
CLUSTER_PORT_COUNT=100
MIN_BASE_PORT=1024

# Offsets 20 to 49 are kept for the demo and the tests.
declare -A PORT_OFFSETS=(
    [gateway]=0 [order]=1 [stock]=2 [mariadb]=3 [rabbitmq]=4 [epmd]=5 [erlang-distribution]=6
    [gateway-metrics]=10 [order-metrics]=11 [stock-metrics]=12 [release-worker-metrics]=13
    [webhook-metrics]=14
    [proxy]=7 [galera]=15 [galera-ist]=16 [galera-sst]=17 [rabbitmq-management]=18
)
# What a part's number adds to those.
NUMBER_OFFSETS=([1]=0 [2]=50 [3]=70)

max_base_port() {
    if is_cluster; then say $((65536 - CLUSTER_PORT_COUNT)); else say $((65536 - PORT_COUNT)); fi
}

is_base_port() { [[ $1 =~ ^[1-9][0-9]{3,4}$ ]] && (($1 >= MIN_BASE_PORT && $1 <= $(max_base_port))); }

has_port() { [[ -v PORT_OFFSETS[$(kind_of "$1")] ]]; }

port_of() {
    local kind=$1 number=1
    if [[ $1 == *-[0-9] ]]; then kind=${1%-*} number=${1##*-}; fi
    say $((BASE_PORT + ${PORT_OFFSETS[$kind]} + NUMBER_OFFSETS[number]))
}

address_of() { say "127.0.0.1:$(port_of "$1")"; }

# addresses_of PREFIX NAME...: a list with commas.
addresses_of() {
    local name
    for name in "${@:2}"; do
        say "$1$(address_of "$name")"
    done | paste -sd ,
}

# Asks the kernel instead of connecting, so that whoever owns the port is not disturbed.
port_is_taken() {
    local hex_port loopback_or_any='(0100007F|0+)' listening=0A
    printf -v hex_port '%04X' "$1"
    grep -Eqs "^ *[0-9]+: $loopback_or_any:$hex_port 0+:0000 $listening " /proc/net/tcp /proc/net/tcp6
}

port_is_free() { ! port_is_taken "$1"; }

require_free_port() {
    local port
    port=$(port_of "$1")
    port_is_free "$port" ||
        die "port $port, for $1, is in use; free it, or choose other ports with --base-port"
}

# Prints the first base port above the default stack's whose whole range is free.
find_spare_base_port() {
    local base port
    for ((base = DEFAULT_BASE_PORT + PORT_COUNT; base <= $(max_base_port); base += PORT_COUNT)); do
        for ((port = base; port < base + PORT_COUNT; port++)); do
            port_is_free "$port" || continue 2
        done
        say "$base"
        return
    done
    die "found no $PORT_COUNT free ports in a row"
}

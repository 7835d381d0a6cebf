# shellcheck shell=bash
# A cluster's MariaDB nodes, each in DIR/NAME.
#
# After a clean stop, Galera starts from the node that left last, which it marks as safe to
# bootstrap. After a crash this script chooses. Galera's own pc.recovery is off, since it can pass
# over a node that has restarted with the last commits.

GALERA_LIBRARY=/usr/lib/galera/libgalera_smm.so
REUNION_SECONDS=10

# The node that this run of the script has bootstrapped.
FOUNDER=

launch_galera() {
    local position options=()
    [[ -e $STATE_DIR/is-seeded ]] || seed_galera
    end_transfer "$1" "$(session_of "$1")"
    prepare_galera "$1"
    if is_safe_to_bootstrap "$1"; then FOUNDER=$1 options=(--wsrep-new-cluster); fi
    # A node that cannot tell where it stands gets a whole copy from another.
    if position=$(position_of "$1"); then options+=(--wsrep-start-position="$position"); fi
    spawn "$1" run_galera "$1" "${options[@]}"
}

session_of() { cut -d ' ' -f 1 "$STATE_DIR/$1.process" 2>/dev/null || true; }

# end_transfer NODE SESSION: a node that has ended while it was joining leaves its scripts running,
# and they keep their port.
end_transfer() {
    local pid
    [[ -n $2 ]] || return 0
    for pid in $(ps -o pid= -s "$2"); do
        # The number may be another's by now, but the folder is ours.
        [[ $(readlink "/proc/$pid/cwd") == "$DIR/$1"/* ]] || continue
        kill -KILL "$pid" 2>/dev/null || true
    done
    wait_until "$REUNION_SECONDS" port_is_free "$(port_of "$(beside "$1" galera-sst)")" || true
}

prepare_galera() {
    local role
    for role in galera galera-ist galera-sst; do
        require_free_port "$(beside "$1" "$role")"
    done
    prepare_mariadb "$1"
    galera_config "$1" | write_private "$DIR/$1/galera.cnf"
}

# Begins the history on the first node, and copies it at rest. A transfer would take 15 s for each.
seed_galera() {
    local node copy
    stop_galera mariadb-1
    prepare_galera mariadb-1
    spawn mariadb-1 run_galera mariadb-1 --wsrep-new-cluster
    await mariadb-1 serves_galera mariadb-1
    stop_processes mariadb-1
    for node in "${DATABASES[@]}"; do
        [[ ! -d $DIR/$node/data ]] || continue
        copy=$DIR/$node/installing
        rm -rf "$copy"
        mkdir -p "$DIR/$node"
        cp -a "$DIR/mariadb-1/data" "$copy"
        sed -i 's/^safe_to_bootstrap:.*/safe_to_bootstrap: 0/' "$copy/grastate.dat"
        mv "$copy" "$DIR/$node/data"
    done
    : >"$STATE_DIR/is-seeded"
}

await_galera() {
    if [[ -z $FOUNDER ]] && awaits_peers "$1" "${DATABASES[@]}"; then return 0; fi
    if [[ -z $FOUNDER ]] && all_are_running "${DATABASES[@]}"; then
        wait_until "$REUNION_SECONDS" is_alive_and "$1" any_serves "${DATABASES[@]}" ||
            restart_from_latest
    fi
    await "$1" has_caught_up "$1"
}

has_caught_up() {
    # After a transfer that has failed, as from a donor that was itself joining, it only idles.
    if has_logged "$1" 'node restart required'; then
        say "$1 could not catch up; starting it again."
        signal_process "$1" KILL
        stop_processes "$1"
        launch_galera "$1"
    fi
    # A node that has just been woken still calls itself Synced, but cannot finish this read.
    serves_galera "$1" 'SET wsrep_sync_wait = 1; SELECT 1;'
}

# serves_galera PART [FIRST_STATEMENTS]: asks what the proxies ask, of a node or through a proxy.
serves_galera() {
    port_is_taken "$(port_of "$1")" &&
        [[ $(env -i PATH="$PATH" timeout 2 mariadb --no-defaults --skip-ssl --host=127.0.0.1 \
            --port="$(port_of "$1")" --user=lockstock_proxy \
            --execute="${2:-} SHOW STATUS LIKE 'wsrep_local_state_comment'" 2>&1) =~ Synced|Donor ]]
}

run_galera() { run_mariadb "$1" galera.cnf "${@:2}"; }

galera_config() {
    local options=(
        "gmcast.listen_addr=tcp://$(address_of "$(beside "$1" galera)")"
        "ist.recv_addr=$(address_of "$(beside "$1" galera-ist)")"
        # Only this one. With a shorter inactive_timeout the majority may give up before it agrees.
        evs.suspect_timeout=PT3S
        pc.wait_prim_timeout=PT1H
        pc.recovery=false
    )
    cat <<CONF
[mariadbd]
binlog-format=ROW
innodb-autoinc-lock-mode=2
wsrep-on=ON
wsrep-provider=$GALERA_LIBRARY
wsrep-provider-options="$(IFS=';' && say "${options[*]}")"
wsrep-cluster-name=lockstock
wsrep-cluster-address=gcomm://$(addresses_of '' "${DATABASES[@]/mariadb/galera}")
wsrep-node-name=$1
wsrep-node-address=$(address_of "$(beside "$1" galera)")
wsrep-slave-threads=4
wsrep-sst-method=mariabackup
wsrep-sst-auth=lockstock_admin:$ADMIN_PASSWORD
wsrep-sst-receive-address=$(address_of "$(beside "$1" galera-sst)")
# The writer is the last choice.
wsrep-sst-donor=mariadb-3,mariadb-2,

[sst]
sockopt=,bind=127.0.0.1
sst-log-archive=0

[mariabackup]
host=127.0.0.1
port=$(port_of "$1")

!include $DIR/$1/extra.cnf
CONF
}

# The proxies log in with no password, and so with no rights.
galera_accounts() {
    say "SET SESSION wsrep_on = OFF;"
    say "CREATE USER IF NOT EXISTS lockstock_proxy@'127.0.0.1';"
}

state_file_of() { say "$DIR/$1/data/grastate.dat"; }

# Galera's mark is also on a node that has no history yet.
is_safe_to_bootstrap() {
    grep -qs '^safe_to_bootstrap: 1' "$(state_file_of "$1")" &&
        grep -q '^uuid:.*[1-9a-f]' "$(state_file_of "$1")" && ! any_serves "${DATABASES[@]}"
}

# Prints UUID:SEQNO, a stopped node's last commit. After a crash only InnoDB knows it.
position_of() {
    local position log=$DIR/$1/recovery.log
    [[ -f $(state_file_of "$1") ]] || return 1
    position=$(awk '/^(uuid|seqno):/ { print $2 }' "$(state_file_of "$1")" | paste -sd :)
    if [[ $position != *:[0-9]* ]]; then
        (run_galera "$1" --wsrep-recover) </dev/null >"$log" 2>&1 || return 1
        position=$(sed -n 's/.*WSREP: Recovered position: \([-0-9a-f]*:-\?[0-9]*\).*/\1/p' "$log")
    fi
    [[ -n $position ]] && say "$position"
}

# For when no majority is left, so that Galera waits for members that will never return.
# With all of them stopped, their disks show which has every commit.
restart_from_latest() {
    local node position latest='' latest_position='' spawned_before=("${SPAWNED[@]}")
    say "The nodes have not formed a cluster; starting again from the one with the latest commit."
    stop_galera "${DATABASES[@]}"
    for node in "${DATABASES[@]}"; do
        # Neither one with no state nor one that was catching up can be ahead.
        [[ -f $(state_file_of "$node") && ! -e $DIR/$node/data/sst_in_progress ]] || continue
        position=$(position_of "$node") || position=unknown:-1
        if [[ $position == *:-1 ]]; then
            [[ -f $DIR/$node/data/lockstock_order/orders.ibd ]] || continue
            die "$node may have the latest commit, but cannot tell; see $DIR/$node/recovery.log"
        fi
        [[ -z $latest || ${position%:*} == "${latest_position%:*}" ]] ||
            die "$latest and $node have different histories; remove the data folder of one"
        if [[ -z $latest ]] || ((${position#*:} > ${latest_position#*:})); then
            latest=$node latest_position=$position
        fi
    done
    [[ -n $latest ]] || die "no node in $DIR has the cluster's data"
    sed -i -e "s/^uuid:.*/uuid: ${latest_position%:*}/" \
        -e 's/^safe_to_bootstrap:.*/safe_to_bootstrap: 1/' "$(state_file_of "$latest")"
    for node in "${DATABASES[@]}"; do
        launch_galera "$node"
    done
    # If this command fails after all, it must not stop the nodes that ran before it.
    SPAWNED=("${spawned_before[@]}")
}

# One at a time, so that the last knows that it is the last.
stop_galera() {
    local node session
    for node in $(printf '%s\n' "$@" | sort -r); do
        # One that still waits for the others has nothing to save, and does not heed SIGTERM.
        if find_process "$node" && ! has_logged "$node" 'ready for connections'; then
            signal_process "$node" KILL
        fi
        session=$(session_of "$node")
        stop_processes "$node"
        end_transfer "$node" "$session"
    done
}

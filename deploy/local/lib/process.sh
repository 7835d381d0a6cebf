# shellcheck shell=bash
# Starts, watches and stops background processes by name.
#
# A pid can be reused, so each process is recorded with its boot and its start time, and is only
# ever signalled while all three match. DIR/NAME.pid is for other people's scripts.

READY_SECONDS=120
STOP_SECONDS=30

# What this run of the script has started.
SPAWNED=()

log_of() { say "$DIR/$1.log"; }

# Sets PROC_STATE and PROC_BIRTH, or fails if there is no such pid.
inspect_pid() {
    local stat boot fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    read -r boot </proc/sys/kernel/random/boot_id
    read -ra fields <<<"${stat##*) }"
    local threads=${fields[17]} start_time=${fields[19]}
    PROC_STATE=${fields[0]}
    PROC_BIRTH=$boot/$start_time
    # A zombie still holds its files and ports until its last thread has ended.
    [[ $PROC_STATE != [ZX] ]] || ((threads > 1))
}

# Sets PID, LOG_OFFSET and PROC_STATE, or fails if the process is gone.
find_process() {
    local birth
    { read -r PID birth LOG_OFFSET <"$STATE_DIR/$1.process"; } 2>/dev/null &&
        inspect_pid "$PID" && [[ $PROC_BIRTH == "$birth" ]]
}

process_is_gone() { ! find_process "$1"; }

# Prints running, frozen, dying or stopped.
process_state() {
    local sigkill_pending='^(Shd|Sig)Pnd:\s+[0-9a-f]+[13579bdf][0-9a-f]{2}$'
    if ! find_process "$1"; then
        say stopped
    elif [[ $PROC_STATE == [ZX] ]] || grep -Eqs "$sigkill_pending" "/proc/$PID/status"; then
        say dying
    elif [[ $PROC_STATE == [Tt] ]]; then
        say frozen
    elif find_process "$1"; then
        say running
    else
        say stopped
    fi
}

process_is_running() { [[ $(process_state "$1") == running ]]; }

all_are_running() {
    local name
    for name; do
        process_is_running "$name" || return 1
    done
}

all_are_gone() {
    local name
    for name; do
        process_is_gone "$name" || return 1
    done
}

# signal_process NAME SIGNAL
signal_process() {
    find_process "$1" || return 0
    kill -s "$2" "$PID" 2>/dev/null || process_is_gone "$1" ||
        die "may not signal $1 (pid $PID); did another user start it?"
}

# Wakes a frozen process. Fails if there is none to wake, once a killed one has let go of its ports.
resume_process() {
    case $(process_state "$1") in
    running | frozen) signal_process "$1" CONT ;;
    *)
        wait_until "$STOP_SECONDS" process_is_gone "$1" || die "$1 (pid $PID) does not die"
        return 1
        ;;
    esac
}

# spawn NAME COMMAND...: the command is a function that ends by calling `become`.
spawn() {
    local name=$1 log offset pid
    log=$(log_of "$name")
    : >>"$log"
    offset=$(stat -c %s "$log")
    SPAWNING=$name "${@:2}" </dev/null >>"$log" 2>&1 {STACK_LOCK}>&- &
    pid=$!
    disown
    SPAWNED+=("$name")
    inspect_pid "$pid" || PROC_BIRTH=unknown
    say "$pid $PROC_BIRTH $offset" >"$STATE_DIR/$name.process"
    say "$pid" >"$DIR/$name.pid"
}

was_spawned() { is_one_of "$1" "${SPAWNED[@]}"; }

# Keeps the pid, leaves the terminal's session, and undoes the shell's ignoring of SIGINT.
# Tests may set STACK_LAUNCHER, a program that gets the part's name and then the command to exec.
become() { exec setsid ${STACK_LAUNCHER:+"$STACK_LAUNCHER" "${SPAWNING:-}"} env --default-signal "$@"; }

log_since_start() { tail -c "+$((LOG_OFFSET + 1))" "$(log_of "$1")"; }

has_logged() { log_since_start "$1" | grep -aF -- "$2" >/dev/null; }

die_with_log() {
    warn "$1 $2; the end of $(log_of "$1"):"
    log_since_start "$1" | tail -n 20 >&2
    exit 1
}

is_alive_and() {
    find_process "$1" || die_with_log "$1" "exited"
    "${@:2}"
}

# await NAME COMMAND...: waits for the command to succeed, and gives up at once if NAME exits.
await() {
    wait_until "$READY_SECONDS" is_alive_and "$@" ||
        die_with_log "$1" "is not ready after $READY_SECONDS s"
}

# await_log NAME TEXT
await_log() { await "$1" has_logged "$1" "$2"; }

# Stops all of the named processes at once.
stop_processes() {
    local name
    for name; do
        signal_process "$name" TERM
        signal_process "$name" CONT
    done
    for name; do
        if ! wait_until "$STOP_SECONDS" process_is_gone "$name"; then
            warn "$name has not stopped after $STOP_SECONDS s; killing it"
            signal_process "$name" KILL
            wait_until "$STOP_SECONDS" process_is_gone "$name" || die "$name (pid $PID) does not die"
        fi
        rm -f "$DIR/$name.pid" "$STATE_DIR/$name.process"
    done
}

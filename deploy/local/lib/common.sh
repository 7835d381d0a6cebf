# shellcheck shell=bash
# Messages, waiting and files, for every part of the stack script.

say() { printf '%s\n' "$*"; }

warn() { printf 'stack: %s\n' "$*" >&2; }

die() {
    warn "$@"
    exit 1
}

# is_one_of WORD CHOICE...
is_one_of() {
    local choice
    for choice in "${@:2}"; do
        [[ $choice != "$1" ]] || return 0
    done
    return 1
}

# Prints the path of a program that an ordinary user's PATH may lack.
find_server() { PATH=$PATH:/usr/sbin command -v "$1"; }

# wait_until SECONDS COMMAND...: fails if the command has not succeeded by then.
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

# Replaces a file with standard input, atomically, and readable by its owner alone.
write_private() {
    local draft
    draft=$(mktemp "$1.XXXXXX")
    cat >"$draft"
    mv -f "$draft" "$1"
}

# Quotes a word for any POSIX shell, which printf's %q does not promise.
shell_quote() {
    if [[ $1 =~ ^[A-Za-z0-9_@%+=:,./-]+$ ]]; then
        printf '%s' "$1"
    else
        printf "'%s'" "${1//\'/\'\\\'\'}"
    fi
}

# shellcheck shell=bash
# A private MariaDB server, in DIR/NAME.

launch_mariadb() {
    prepare_mariadb "$1"
    spawn "$1" run_mariadb "$1" extra.cnf
}

await_mariadb() { await_log "$1" 'ready for connections'; }

serves_mariadb() { true; }

prepare_mariadb() {
    local home=$DIR/$1 sizes=(innodb-buffer-pool-size=1G innodb-log-file-size=256M)
    if is_cluster; then sizes=(innodb-buffer-pool-size=256M innodb-log-file-size=64M); fi
    find_server mariadbd >/dev/null || die "mariadbd is missing; run $HERE/install-deps servers"
    require_free_port "$1"
    mkdir -p "$home/tmp"
    chmod 700 "$home"
    [[ -d $home/data ]] || install_mariadb "$home"
    mariadb_accounts | write_private "$home/accounts.sql"
    # The user's to edit. No option file of the system is read.
    [[ -f $home/extra.cnf ]] ||
        printf '%s\n' '[mariadbd]' "${sizes[@]}" | write_private "$home/extra.cnf"
}

# The folder gets its name last, so that an interrupted install is done again.
install_mariadb() {
    local home=$1
    rm -rf "$home/installing"
    # The installer splits paths at spaces, so it gets one that has none.
    (
        cd "$home" || exit
        local short_home=/proc/$BASHPID/cwd
        env -i PATH="$PATH" TMPDIR="$short_home/tmp" mariadb-install-db --no-defaults \
            --datadir="$short_home/installing" --skip-test-db --skip-name-resolve \
            --innodb-log-file-size=16M >install.log 2>&1 || {
            cat install.log >&2
            die "mariadb-install-db failed"
        }
    )
    mv "$home/installing" "$home/data"
}

mariadb_accounts() {
    if is_cluster; then galera_accounts; fi
    cat <<SQL
CREATE USER IF NOT EXISTS lockstock_admin@'127.0.0.1' IDENTIFIED BY '$ADMIN_PASSWORD';
GRANT ALL ON *.* TO lockstock_admin@'127.0.0.1' WITH GRANT OPTION;
SQL
    service_account lockstock_order "$ORDER_PASSWORD"
    service_account lockstock_stock "$STOCK_PASSWORD"
}

# service_account NAME PASSWORD: a database, and an account that can reach no other.
service_account() {
    cat <<SQL
CREATE DATABASE IF NOT EXISTS $1;
CREATE USER IF NOT EXISTS $1@'127.0.0.1' IDENTIFIED BY '$2';
GRANT ALL ON $1.* TO $1@'127.0.0.1';
SQL
}

# run_mariadb NAME OPTION_FILE OPTION...
run_mariadb() {
    local home=$DIR/$1
    local options=(
        --defaults-file="$home/$2"
        --datadir="$home/data"
        --tmpdir="$home/tmp"
        --pid-file="$home/server.pid"
        --init-file="$home/accounts.sql"
        --bind-address=127.0.0.1
        --port="$(port_of "$1")"
        # No Unix socket: its path may be at most 107 bytes long, and DIR may be longer.
        --socket=
        --skip-name-resolve
        --character-set-server=utf8mb4
        --max-connections=500
        --innodb-flush-log-at-trx-commit=1
    )
    ((EUID != 0)) || options+=(--user=root)
    # The variables are for the scripts with which a Galera node joins.
    become env -i PATH=/usr/bin:/bin:/usr/sbin TMPDIR="$home/tmp" \
        "$(find_server mariadbd)" "${options[@]}" "${@:3}"
}

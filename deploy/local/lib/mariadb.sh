# shellcheck shell=bash
# The private MariaDB server, in DIR/mariadb.

launch_mariadb() {
    local home=$DIR/mariadb server
    server=$(PATH=$PATH:/usr/sbin command -v mariadbd) ||
        die "mariadbd is missing; run $HERE/install-deps servers"
    require_free_port mariadb
    mkdir -p "$home/tmp"
    chmod 700 "$home"
    [[ -d $home/data ]] || install_mariadb "$home"
    mariadb_accounts | write_private "$home/accounts.sql"
    # The only option file that it reads, and the user's to edit.
    [[ -f $home/extra.cnf ]] || printf '%s\n' '[mariadbd]' innodb-buffer-pool-size=1G \
        innodb-log-file-size=256M | write_private "$home/extra.cnf"
    spawn mariadb run_mariadb "$server" "$home"
}

await_mariadb() { await_log mariadb 'ready for connections'; }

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

run_mariadb() {
    local server=$1 home=$2
    local options=(
        --defaults-file="$home/extra.cnf"
        --datadir="$home/data"
        --tmpdir="$home/tmp"
        --pid-file="$home/server.pid"
        --init-file="$home/accounts.sql"
        --bind-address=127.0.0.1
        --port="$(port_of mariadb)"
        # No Unix socket: its path may be at most 107 bytes long, and DIR may be longer.
        --socket=
        --skip-name-resolve
        --character-set-server=utf8mb4
        --max-connections=500
        --innodb-flush-log-at-trx-commit=1
    )
    ((EUID != 0)) || options+=(--user=root)
    become env -i "$server" "${options[@]}"
}

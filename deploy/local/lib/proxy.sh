# shellcheck shell=bash
# A cluster's HAProxy processes, through which the services reach MariaDB.

PROXY_CONFIG=$CHECKOUT/deploy/k8s/components/cluster/haproxy.cfg
if is_installed; then PROXY_CONFIG=$HERE/haproxy.cfg; fi

launch_proxy() {
    require_free_port "$1"
    spawn "$1" become env -i PROXY_LISTEN="$(address_of "$1")" \
        GALERA_1="$(address_of mariadb-1)" GALERA_2="$(address_of mariadb-2)" \
        GALERA_3="$(address_of mariadb-3)" "$(find_server haproxy)" -db -f "$PROXY_CONFIG"
}

await_proxy() {
    await "$1" port_is_taken "$(port_of "$1")"
    if any_serves "${DATABASES[@]}"; then await "$1" serves_galera "$1"; fi
}

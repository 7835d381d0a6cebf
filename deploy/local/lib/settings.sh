# shellcheck shell=bash
# What a stack remembers (ports, credentials, programs), and the variables that follow from it.

SECRETS=(ADMIN_PASSWORD ORDER_PASSWORD STOCK_PASSWORD AMQP_PASSWORD TOKEN SHOP_TOKEN)
REMEMBERED=(BASE_PORT BIN_DIR RABBITMQ_VERSION WEBHOOK_URL WEBHOOK_SECRET ERLANG_COOKIE "${SECRETS[@]}")

# The stack's own LOCKSTOCK_* variables, by the rest of their names.
declare -A OWN=()

random_secret() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

stack_exists() { [[ -f $STATE_DIR/settings ]]; }

# One command at a time changes a stack. The lock lasts until this script exits.
lock_stack() {
    mkdir -p "$STATE_DIR"
    exec {STACK_LOCK}>"$STATE_DIR/lock"
    flock "$STACK_LOCK"
}

load_settings() {
    # An exported variable of the same name would carry our secrets into every child.
    unset "${REMEMBERED[@]}"
    if stack_exists; then
        # shellcheck source=/dev/null
        source "$STATE_DIR/settings"
    else
        invent_settings
    fi
    : "${WEBHOOK_URL=}" "${WEBHOOK_SECRET:=$(random_webhook_secret)}" "${ERLANG_COOKIE:=$(random_secret)}"
}

invent_settings() {
    local secret
    BASE_PORT=$DEFAULT_BASE_PORT
    BIN_DIR=$BUILD_DIR/bin
    RABBITMQ_VERSION=system
    for secret in "${SECRETS[@]}"; do
        printf -v "$secret" '%s' "$(random_secret)"
    done
}

adopt_wanted_base_port() {
    [[ ${WANTED_BASE_PORT:-$BASE_PORT} != "$BASE_PORT" ]] || return 0
    all_are_gone "${PARTS[@]}" epmd ||
        die "the stack in $DIR runs on base port $BASE_PORT; take it down before moving it"
    BASE_PORT=$WANTED_BASE_PORT
}

save_settings() {
    local name
    if is_cluster; then : >"$STATE_DIR/is-cluster"; fi
    for name in "${REMEMBERED[@]}"; do
        say "$name=$(shell_quote "${!name}")"
    done | write_private "$STATE_DIR/settings"
    derive_own_variables
    write_env_file
}

# Listen addresses are left out, so that a shell that has read one stack's env can start another.
derive_own_variables() {
    local mariadb
    mariadb=$(address_of "${PROXIES[0]:-mariadb}")
    OWN=(
        # An HTTP client takes one address: in a cluster, that of gateway-1.
        [GATEWAY_URL]="http://$(address_of gateway)"
        [ORDER_URL]=$(urls_of tcp:// order)
        [STOCK_URL]=$(urls_of tcp:// stock)
        [ORDER_DB]="mariadb://lockstock_order:$ORDER_PASSWORD@$mariadb/lockstock_order"
        [STOCK_DB]="mariadb://lockstock_stock:$STOCK_PASSWORD@$mariadb/lockstock_stock"
        [ADMIN_DB]="mariadb://lockstock_admin:$ADMIN_PASSWORD@$mariadb/mysql"
        [AMQP_URL]=$(urls_of "amqp://lockstock:$AMQP_PASSWORD@" rabbitmq)
        [TOKEN]=$TOKEN
        [SHOP_TOKEN]=$SHOP_TOKEN
        [WEBHOOK_SECRET]=$WEBHOOK_SECRET
    )
    if is_cluster; then
        OWN[AMQP_MANAGEMENT_URL]=$(addresses_of http:// "${BROKERS[@]/-/-management-}")
    fi
}

# urls_of PREFIX KIND
urls_of() {
    local parts
    mapfile -t parts < <(parts_of "$2")
    addresses_of "$1" "${parts[@]}"
}

write_env_file() {
    local name
    {
        for name in "${!OWN[@]}"; do
            say "export LOCKSTOCK_$name=$(shell_quote "${OWN[$name]}")"
        done | sort
        say "export PATH=$(shell_quote "$BIN_DIR"):\"\$PATH\""
    } | write_private "$DIR/env"
}

# Whether the caller gave one of the stack's own variables another value.
is_overridden() {
    local variable=LOCKSTOCK_$1
    [[ -v ${variable}_FILE || ${!variable-${OWN[$1]}} != "${OWN[$1]}" ]]
}

# The webhook's secret is the caller's to choose, and no cause for a warning.
list_overrides() {
    local name
    for name in "${!OWN[@]}"; do
        if [[ $name != WEBHOOK_SECRET ]] && is_overridden "$name"; then say "LOCKSTOCK_$name"; fi
    done | sort | paste -sd ' '
}

export_own_variables() {
    local name
    for name in "${!OWN[@]}"; do
        [[ $name == ADMIN_DB ]] || is_overridden "$name" || export "LOCKSTOCK_$name=${OWN[$name]}"
    done
}

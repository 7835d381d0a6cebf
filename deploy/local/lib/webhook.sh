# shellcheck shell=bash
# The webhook program is a part only of a stack that has been given a receiver.

# The key is the text itself: 32 bytes with 128 random bits.
random_webhook_secret() { say "whsec_$(random_secret | base64)"; }

# given_or NAME FALLBACK: the caller's LOCKSTOCK_NAME, which may be empty or in a file.
given_or() {
    local variable=LOCKSTOCK_$1 file=LOCKSTOCK_$1_FILE
    if [[ -n ${!file:-} ]]; then cat -- "${!file}"; else say "${!variable-$2}"; fi
}

has_receiver() { [[ -n ${LOCKSTOCK_WEBHOOK_URL_FILE:-}${LOCKSTOCK_WEBHOOK_URL-$WEBHOOK_URL} ]]; }

# The URL stays out of DIR/env, or a shell that has read it would point other stacks there too.
export_receiver() {
    [[ -n ${LOCKSTOCK_WEBHOOK_URL_FILE:-} ]] ||
        export "LOCKSTOCK_WEBHOOK_URL=${LOCKSTOCK_WEBHOOK_URL-$WEBHOOK_URL}"
}

# Only what the program has started with, so that a mistyped setting replaces no sound one.
remember_receiver() {
    if [[ ${SPAWNED[*]} == *webhook* ]]; then
        WEBHOOK_URL=$(given_or WEBHOOK_URL "$WEBHOOK_URL")
        WEBHOOK_SECRET=$(given_or WEBHOOK_SECRET "$WEBHOOK_SECRET")
    elif [[ -n $WEBHOOK_URL ]] && ! has_receiver; then
        WEBHOOK_URL=
    else
        return 0
    fi
    save_settings
}

# shellcheck shell=bash
# Gets the programs: from LOCKSTOCK_BIN_DIR, from the installation, or by building the checkout.

BUILD_DIR=$CHECKOUT/build
if is_installed; then BUILD_DIR=$HERE; fi

# Installs what is missing and builds, unless the caller has programs ready. Sets BIN_DIR.
provide_programs() {
    if [[ -n ${LOCKSTOCK_BIN_DIR:-} ]]; then
        adopt_wanted_programs
        return
    elif is_installed; then
        "$HERE/install-deps" servers
    else
        "$HERE/install-deps" build servers
        build_programs
    fi
    BIN_DIR=$BUILD_DIR/bin
}

has_cluster_servers() {
    local needed
    for needed in haproxy mariadb mariadb-backup wsrep_sst_mariabackup socat ss; do
        find_server "$needed" >/dev/null || return 1
    done
    [[ -f $GALERA_LIBRARY ]]
}

adopt_wanted_programs() {
    [[ -z ${LOCKSTOCK_BIN_DIR:-} ]] ||
        BIN_DIR=$(realpath --canonicalize-missing -- "$LOCKSTOCK_BIN_DIR")
}

build_programs() {
    local log=$BUILD_DIR/stack-build.log
    mkdir -p "$BUILD_DIR"
    say "Building in $BUILD_DIR"
    # Stacks that start together share one build folder.
    {
        flock 9
        configure_and_build >"$log" 2>&1 || {
            tail -n 40 "$log" >&2
            die "the build failed; its whole output is in $log"
        }
    } 9>"$BUILD_DIR/stack-build.lock"
}

configure_and_build() {
    local generator=(-G Ninja)
    # CMake refuses to change the generator of a folder that the user has configured.
    [[ ! -f $BUILD_DIR/CMakeCache.txt ]] || generator=()
    [[ -f $BUILD_DIR/build.ninja || -f $BUILD_DIR/Makefile ]] ||
        cmake -S "$CHECKOUT" -B "$BUILD_DIR" "${generator[@]}" || return
    cmake --build "$BUILD_DIR" --parallel "$(nproc)"
}

# shellcheck shell=bash
# For tests of live sources.

# check MODULE TEST: runs one function of tests/python/MODULE.py.
check() {
    "$PYTHON" -c "import $1; $1.$2()" 3>&-
}

# Skips a test unless it can have a network of its own, which has only loopback.
need_namespace() {
    unshare --net --map-root-user true 2>/dev/null || skip "network namespaces cannot be made here"
}

# check_isolated MODULE TEST: the same as check, in such a network.
check_isolated() {
    need_namespace
    unshare --net --map-root-user sh -c \
        'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$@"' sh \
        "$PYTHON" -c "import $1; $1.$2()" 3>&-
}

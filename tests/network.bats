#!/usr/bin/env bats
# A rig and an analysis machine, as two network namespaces joined by a cable of their own.

load common
load links

RIG=peck-rig-$$
LAB=peck-lab-$$
ADDRESS=tcp://192.0.2.1:5555
SOURCE=(simulate bandit --lfp --channels 96 --rate 30000)
ANALYSIS='downsample 1000 | bandpass --low 1 | notch 50 | bandpower --every 0.1 | plot-export'

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    [ "$(id -u)" -eq 0 ] || skip "network namespaces need root"
    command -v nft >/dev/null || skip "nftables is not installed"
    ip netns add "$RIG" || skip "network namespaces cannot be made here"
    ip netns add "$LAB"
    ip -n "$RIG" link add cable type veth peer name cable netns "$LAB"
    plug "$RIG" 192.0.2.1
    plug "$LAB" 192.0.2.2
    frames --keygen rig
    frames --keygen lab
}

# Without a limit on segments, the kernel would pass dozens of packets as one.
plug() {
    ip -n "$1" address add "$2/24" dev cable
    ip -n "$1" link set cable gso_max_segs 1 up
}

teardown() {
    end_started
    ip netns delete "$RIG" 2>/dev/null || true
    ip netns delete "$LAB" 2>/dev/null || true
    rm -f "$BATS_TEST_TMPDIR/day.peck"
}

# drop PERCENT: each side loses that share of the packets that reach it.
drop() {
    for side in "$RIG" "$LAB"; do
        ip netns exec "$side" nft -f - <<END
table inet cable {
    chain loss {
        type filter hook input priority 0
        numgen random mod 100 <= $(($1 - 1)) counter drop
    }
}
END
    done
}

mend() {
    ip netns exec "$RIG" nft delete table inet cable
    ip netns exec "$LAB" nft delete table inet cable
}

# start_rig TRIALS: records in real time, about 8 s a trial.
start_rig() {
    trials=$1
    start rig ip netns exec "$RIG" "${SOURCE[@]}" --trials "$trials" --realtime \
        -o tcp://0.0.0.0:5555 --key rig.key --allow lab.pub --spool day.peck
}

# start_lab [OPTION...]: `lab` reads the socket, and feeds `analysis` through $throttle.
start_lab() {
    rm -f feed
    mkfifo feed
    start lab ip netns exec "$LAB" frames "$ADDRESS" --key lab.key --allow rig.pub -o feed "$@"
    start analysis bash -o pipefail -c "${throttle:-cat} <feed | $ANALYSIS"
}

equals_offline() {
    patience=120 ends analysis 0
    ends rig 0
    "${SOURCE[@]}" --trials "$trials" | bash -o pipefail -c "$ANALYSIS" >offline.csv
    [ "$(wc -l <offline.csv)" -gt 50 ]
    cmp offline.csv analysis.out
}

@test "results are those of the offline run after a partition of 10 s, through which the rig records" {
    start_rig 2
    start_lab
    eventually holds analysis.out 500
    drop 100
    before=$(stat -c %s day.peck)
    sleep 10
    holds day.peck $((before + 8 * 96 * 30000 * 2))
    mend
    equals_offline
    grep "lost the sender" lab.err
    grep "the sender is back" lab.err
}

@test "a stream with no spool resumes after a partition too, with the ends swapped" {
    "${SOURCE[@]}" --trials 1 -o sent.peck
    mkfifo slow
    start lab ip netns exec "$LAB" frames tcp://0.0.0.0:5555,listen --key lab.key --allow rig.pub -o slow
    start rig ip netns exec "$RIG" frames sent.peck -o tcp://192.0.2.2:5555,connect --key rig.key --allow lab.pub
    exec 4<slow
    head -c 5000000 <&4 >copy.peck
    drop 100
    start copier cat /dev/fd/4
    eventually grep -q "lost the sender" lab.err
    mend
    ends copier 0
    ends rig 0
    cat copy.peck copier.out | cmp - sent.peck
}

@test "results are those of the offline run with 5% of packets lost" {
    drop 5
    start_rig 1
    start_lab
    equals_offline
    ip netns exec "$LAB" nft list ruleset | grep -E "packets [0-9]{3,} "
}

@test "results are those of the offline run when the reader is killed and restarted" {
    start_rig 1
    start_lab
    eventually holds analysis.out 1500
    crash lab
    ends analysis 1 truncated
    start_lab
    equals_offline
}

@test "results are those of the offline run with a reader at half speed, which the rig outruns" {
    cat >throttle.py <<'END'
import sys, time
due = time.monotonic()
while data := sys.stdin.buffer.read1(1 << 16):
    sys.stdout.buffer.write(data)
    due += len(data) / (96 * 30000 * 2 / 2)
    time.sleep(max(0, due - time.monotonic()))
END
    start_rig 1
    throttle="$PYTHON throttle.py" start_lab
    eventually frames --check day.peck 2>/dev/null
    done_by_then=$(wc -l <analysis.out)
    equals_offline
    [ "$done_by_then" -lt $(($(wc -l <offline.csv) * 3 / 4)) ]
}

@test "a killed rig has spooled all but its last moment, and the reader says so" {
    start_rig 5
    start_lab --peer-timeout 3
    eventually holds day.peck 1
    began=$EPOCHREALTIME
    sleep 3
    eventually holds analysis.out 1
    recorded=$(awk "BEGIN { print $EPOCHREALTIME - $began }")
    crash rig
    ends analysis 1
    tail -1 lab.err | grep -E "sender vanished.*day.peck lacks at most the last 1 s"
    saved=$(frames --recover day.peck | frames | awk '/time:/ { print $2 }')
    near "$saved" "$recorded" 1
}

@test "beyond loopback nothing listens or connects without keys" {
    on_rig="ip netns exec $RIG simulate bandit"
    advice="needs keys: run .frames --keygen here.*frames --keygen there"
    refuses 2 "$advice" "$on_rig -o $ADDRESS"
    refuses 2 "$advice" "$on_rig -o 'tcp://*:5555'"
    refuses 2 "$advice" "$on_rig -o tcp://0.0.0.0:5555 --key rig.key"
    refuses 2 "$advice" "$on_rig --tap tcp://0.0.0.0:5555"
    refuses 2 "$advice" "ip netns exec $LAB frames $ADDRESS"
    refuses 1 "give an address of this machine" "$on_rig -o tcp://192.0.2.2:5555 --key rig.key --allow lab.pub"
}

@test "a client with no key or the wrong key gets nothing" {
    frames --keygen other
    start_rig 1
    refuses 1 "does not allow this key" "ip netns exec $LAB frames $ADDRESS --key other.key --allow rig.pub"
    ip netns exec "$LAB" "$PYTHON" - "$ADDRESS" <<'END'
import sys, zmq
def key(path):
    return open(path, "rb").read().split()[1]
def hears(name):
    socket = zmq.Context.instance().socket(zmq.DEALER)
    socket.linger = 0
    if name:
        socket.curve_serverkey = key("rig.pub")
        socket.curve_publickey, socket.curve_secretkey = key(name + ".pub"), key(name + ".key")
    socket.connect(sys.argv[1])
    return socket.poll(1500)
assert hears("lab") and not hears("other") and not hears(None)
END
}

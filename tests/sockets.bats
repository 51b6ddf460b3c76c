#!/usr/bin/env bats
# Lossless sockets without a spool, and their keys, on one machine.

load common
load links

# About 25 MB: twice what a reader gives credit for.
BIG=(simulate bandit --trials 40 --lfp)
ENDLESS=(simulate bandit --trials 100000 --lfp)

@test "ipc and tcp carry the very bytes of a file, whichever end listens or starts first" {
    "${BIG[@]}" -o sent.peck
    holds sent.peck 20000000
    for address in ipc://link "$(loopback)"; do
        for sides in listen,connect connect,listen; do
            start sender frames sent.peck -o "$address,${sides%,*}"
            sleep 0.3
            frames "$address,${sides#*,}" -o late.peck
            ends sender 0
            start reader frames "$address,${sides#*,}" -o early.peck
            sleep 0.3
            frames sent.peck -o "$address,${sides%,*}"
            ends reader 0
            cmp sent.peck late.peck
            cmp sent.peck early.peck
            rm late.peck early.peck
        done
    done
    [ ! -e link ]
}

@test "filters joined by sockets give what they give through pipes" {
    "${BIG[@]}" | derive twice=2*reward -o piped.peck
    start source "${BIG[@]}" -o ipc://a
    start filter derive twice=2*reward -i ipc://a -o ipc://b
    frames ipc://b -o sockets.peck
    ends source 0
    ends filter 0
    same_frames piped.peck sockets.peck
}

@test "a reader written from the manual resumes on a new connection, and credit holds the sender" {
    "${BIG[@]}" -o sent.peck
    start sender frames sent.peck -o ipc://link
    "$PYTHON" - <<'END'
from peck_socket import Reader
sent = open("sent.peck", "rb").read()
reader = Reader("ipc://link")
reader.connect()
reader.grant(300_000)
reader.drain()
assert 300_000 <= len(reader.data) <= 300_000 + (1 << 20), len(reader.data)
while not reader.finished:
    reader.grant(1_500_000)
    reader.receive()
    reader.receive()
    reader.connect()
assert reader.data == sent
reader.acknowledge()
END
    ends sender 0
}

@test "a sender does not succeed until its closing frame is acknowledged" {
    start sender simulate bandit -o ipc://link
    "$PYTHON" -c 'from peck_socket import Reader
reader = Reader("ipc://link")
reader.connect()
reader.grant(1 << 20)
reader.drain()
assert reader.finished'
    ends sender 1 "reader vanished before the end"
}

@test "a stopped reader is waited for, and costs its sender little memory" {
    "${BIG[@]}" --channels 128 -o sent.peck
    ASAN_OPTIONS=quarantine_size_mb=0 start sender /usr/bin/time -f %M -o peak frames sent.peck -o ipc://link
    mkfifo slow
    start reader frames ipc://link -o slow
    exec 4<slow
    signal STOP reader
    sleep 3
    signal CONT reader
    cmp sent.peck - <&4
    ends sender 0
    ends reader 0
    holds sent.peck 80000000
    [ "$(cat peak)" -lt 40000 ]
}

@test "an error is repeated once after a socket, usage errors included" {
    start sender simulate bandit --trials none -o ipc://link
    refuses 1 "^derive: ipc://link .*simulate bandit: .*--trials" "derive a=1 -i ipc://link | frames --check"
    ends sender 2 "--trials"
}

@test "a failed sender with no reader does not wait for long" {
    start sender simulate bandit --trials none -o ipc://link
    patience=10 ends sender 2 "--trials"
}

@test "a failing reader cancels its sender" {
    start sender "${ENDLESS[@]}" -o ipc://link
    refuses 1 "absent" "derive a=absent -i ipc://link"
    ends sender 1 "ipc://link: the reader failed: .*absent"
}

@test "a reader that cannot write the end of its output does not acknowledge" {
    start sender simulate bandit --trials 5 -o ipc://link
    refuses 1 "No space" "frames ipc://link >/dev/full"
    ends sender 1 "the reader failed: .*No space"
}

@test "head ends both sides quietly" {
    start sender "${ENDLESS[@]}" -o ipc://link
    run --separate-stderr bash -o pipefail -c "frames --list ipc://link | head -3"
    [ "$status" -eq 0 ] && [ "${#lines[@]}" -eq 3 ] && [ -z "${stderr:-}" ]
    ends sender 0
}

@test "a killed sender gives its reader one line and no output file" {
    for address in ipc://link "$(loopback)"; do
        start sender "${ENDLESS[@]}" -o "$address"
        start reader frames --list "$address" -o copy.peck
        eventually holds reader.out 1000
        crash sender
        patience=10 ends reader 1 "is truncated: the sender vanished"
        [ ! -e copy.peck ]
    done
}

@test "a killed reader does not hang its sender" {
    start sender "${ENDLESS[@]}" -o ipc://link
    start reader frames --list ipc://link
    eventually holds reader.out 1000
    crash reader
    patience=10 ends sender 1 "reader vanished"
}

@test "a second reader is turned away, and the first loses nothing" {
    "${BIG[@]}" -o sent.peck
    start sender frames sent.peck -o ipc://link
    mkfifo slow
    start first frames ipc://link -o slow
    exec 4<slow
    refuses 1 "already has a reader" "frames ipc://link"
    cmp sent.peck - <&4
    ends sender 0
    ends first 0
}

@test "a listening reader turns a second sender away" {
    "${BIG[@]}" -o sent.peck
    start reader frames --list ipc://link,listen -o copy.peck
    mkfifo slow
    start first frames slow -o ipc://link,connect
    exec 4>slow
    head -c 100000 sent.peck >&4
    eventually holds reader.out 1
    refuses 1 "already reading another stream" "simulate bandit -o ipc://link,connect"
    tail -c +100001 sent.peck >&4
    exec 4>&-
    ends first 0
    ends reader 0
    cmp sent.peck copy.peck
}

@test "a socket of the wrong kind is named as such" {
    start sender simulate bandit -o ipc://link
    refuses 1 "not a sender and a reader" "simulate bandit -o ipc://link,connect"
    start publisher "$PYTHON" -c 'import time, zmq
socket = zmq.Context().socket(zmq.PUB)
socket.bind("ipc://other")
time.sleep(30)'
    refuses 1 "not a peck stream" "frames ipc://other --peer-timeout 10"
}

@test "a restarted sender is not taken for the old one, and keeps its stream for a new reader" {
    start sender "${ENDLESS[@]}" -o ipc://link
    start reader frames --list ipc://link --peer-timeout 20
    eventually holds reader.out 1000
    crash sender
    start sender simulate bandit --trials 7 -o ipc://link
    ends reader 1 "another has begun"
    frames ipc://link | grep "table trials: 7 rows"
    ends sender 0
}

@test "Ctrl-C or --peer-timeout ends the wait for the other end" {
    start sender simulate bandit -o ipc://a
    start reader frames ipc://b,listen
    eventually test -S a -a -S b
    signal INT sender reader
    ends sender 1 interrupted
    ends reader 1 interrupted
    refuses 1 "no reader came within 0.3 s" "simulate bandit -o ipc://a --peer-timeout 0.3"
    refuses 1 "no sender came within 0.3 s" "frames ipc://a --peer-timeout 0.3"
}

@test "Ctrl-C on a file source reaches the reader as an error" {
    start sender "${ENDLESS[@]}" -o ipc://link
    start reader frames --list ipc://link
    eventually holds reader.out 1000
    signal INT sender
    ends sender 1 interrupted
    ends reader 1 "ends with an error: simulate bandit: interrupted"
}

@test "an ipc socket is private, and replaces neither a file nor a socket in use" {
    umask 0
    start sender simulate bandit -o ipc://link
    eventually test -S link
    [ "$(stat -c %a link)" = 600 ]
    refuses 1 "another program does" "simulate bandit -o ipc://link"
    frames --check ipc://link
    ends sender 0
    echo precious >recording
    refuses 1 "recording exists and is not a socket" "simulate bandit -o ipc://recording"
    [ "$(cat recording)" = precious ]
}

@test "a bad address is refused" {
    refuses 2 "not tcp://HOST:PORT" "frames tcp://localhost"
    refuses 2 "not tcp://HOST:PORT" "frames tcp://localhost:99999"
    refuses 2 "names no file" "frames ipc://@abstract"
    refuses 2 "at most 107 bytes" "frames ipc://$(printf %0200d 0)"
    refuses 2 "not listen, connect or allow=FILE" "frames ipc://link,bind"
    refuses 2 "--spool goes with" "simulate bandit --spool s.peck"
}

@test "a message over the cap cuts off the one who sent it, and nobody else" {
    start sender simulate bandit --trials 7 -o ipc://link
    "$PYTHON" - <<'END'
import zmq
from peck_socket import Reader
reader = Reader("ipc://link")
reader.open()
closed = reader.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
reader.socket.send(bytes(100_000))
assert closed.poll(5000)
END
    frames ipc://link | grep "table trials: 7 rows"
    ends sender 0
}

@test "libzmq is loaded only for a socket" {
    LD_DEBUG=files simulate bandit 2>piped >/dev/null
    run ! grep libzmq piped
    run -1 env LD_DEBUG=files frames ipc://link --peer-timeout 0.01
    [[ $output = *libzmq* ]]
}

@test "only an allowed key gets a stream" {
    for name in rig lab other; do
        frames --keygen $name
    done
    address=$(loopback)
    start sender simulate bandit --trials 7 -o "$address" --key rig.key --allow lab.pub
    refuses 1 "only one end has --key" "frames $address"
    refuses 1 "does not allow this key" "frames $address --key other.key --allow rig.pub"
    refuses 1 "check that --allow names" "frames $address --key lab.key --allow other.pub"
    refuses 2 "say which" "frames $address --key lab.key --allow other.pub,rig.pub"
    frames "$address,allow=rig.pub" --key lab.key | grep "table trials: 7 rows"
    ends sender 0 "warning: refused 127.0.0.1, whose key is not in --allow"
    grep -F "$(grep ^public other.pub)" sender.err
}

@test "a listening reader takes a stream only from a key on its list" {
    for name in rig lab other spare; do
        frames --keygen $name
    done
    { echo "# rigs" && cat spare.pub && echo && cat rig.pub; } | sed 's/$/\r/' >rigs.pub
    address=$(loopback)
    start reader frames "$address,listen" --key lab.key --allow rigs.pub
    refuses 1 "does not allow this key" "simulate bandit -o $address,connect --key other.key --allow lab.pub"
    simulate bandit --trials 7 -o "$address,connect" --key rig.key --allow lab.pub
    ends reader 0 "warning: refused 127.0.0.1"
    grep "table trials: 7 rows" reader.out
}

@test "keys are private, never replaced, and not mistaken for each other" {
    umask 0
    frames --keygen rig
    [ "$(stat -c %a rig.key)" = 600 ]
    cp rig.key former
    refuses 1 "rig.key: File exists" "frames --keygen rig"
    cmp rig.key former
    address=$(loopback)
    refuses 2 "needs keys" "frames $address --key rig.key"
    refuses 1 "rig.pub is not a secret key" "frames $address --key rig.pub --allow rig.pub"
    refuses 1 "line 1 is not a public key" "frames $address --key rig.key --allow rig.key"
    refuses 1 "holds no public key" "frames $address --key rig.key --allow /dev/null"
    chmod 640 rig.key
    refuses 1 "chmod 600" "frames $address --key rig.key --allow rig.pub"
}

#!/usr/bin/env bats
# Live streams on one machine: the spool, Ctrl-C and taps.

load common
load links

# Two seconds of the clock on the wall, and about 20 MB.
RIG=(simulate bandit --trials 40 --lfp --realtime --speed 150)
ENDLESS=(simulate bandit --lfp --realtime --speed 10)

@test "a live source spools unasked, finishes with no reader, and then serves all of it" {
    start rig "${RIG[@]}" -o ipc://link
    eventually holds rig.err 1
    eventually frames --check spool-*.peck 2>/dev/null
    running rig
    frames ipc://link -o copy.peck
    ends rig 0 "spooling to ./spool-[-0-9]+\.peck"
    holds copy.peck 10000000
    cmp spool-*.peck copy.peck
}

@test "--no-spool leaves no file, and --spool takes a folder and never overwrites" {
    start rig "${RIG[@]}" --speed 1e6 -o ipc://link --no-spool
    frames --check ipc://link
    ends rig 0
    run ! compgen -G '*.peck'
    mkdir spools
    start rig simulate bandit -o ipc://link --spool spools
    frames ipc://link -o copy.peck
    ends rig 0 "spooling to spools/spool-"
    cmp spools/*.peck copy.peck
    start rig simulate bandit -o ipc://link --spool copy.peck
    refuses 1 "copy.peck exists" "frames ipc://link"
    ends rig 1 "copy.peck exists"
    cmp spools/*.peck copy.peck
}

@test "a spool that is read back is an ordinary file, and is not spooled again" {
    "${RIG[@]}" --speed 1e6 -o day.peck
    start filter derive a=1 -i day.peck -o ipc://link
    frames ipc://link | grep "^stream:"
    ends filter 0
    run ! compgen -G 'spool-*'
}

@test "a mistake on the command line leaves no spool in the way of the next try" {
    start rig simulate bandit --spool day.peck -o ipc://link --trials none
    refuses 1 "--trials" "frames ipc://link"
    ends rig 2 "--trials"
    [ ! -e day.peck ]
}

@test "readers that stall, die or fail neither hold up the rig nor cost a restarted one anything" {
    start rig "${RIG[@]}" --trials 400 -o ipc://link --spool day.peck
    start stalled frames --list ipc://link -o stalled.peck
    start killed frames --list ipc://link
    eventually holds stalled.out 1
    signal STOP stalled
    eventually holds killed.out 1
    crash killed
    refuses 1 absent "derive a=absent -i ipc://link"
    eventually holds day.peck $(($(stat -c %s day.peck) + 20000000))
    signal INT rig
    eventually frames --check day.peck 2>/dev/null
    frames ipc://link -o restarted.peck
    signal CONT stalled
    ends stalled 0
    ends rig 0
    cmp day.peck restarted.peck
    cmp day.peck stalled.peck
}

@test "a rig that connects records on while its key is refused, and delivers once it is allowed" {
    for name in rig lab; do
        frames --keygen $name
    done
    address=$(loopback)
    start reader frames "$address,listen" --key lab.key --allow lab.pub
    start rig "${RIG[@]}" -o "$address,connect" --spool day.peck --key rig.key --allow lab.pub
    eventually grep "does not allow" rig.err
    eventually frames --check day.peck 2>/dev/null
    crash reader
    frames "$address,listen" --key lab.key --allow rig.pub --peer-timeout 10 -o copy.peck
    ends rig 0 "warning: .* does not allow this key"
    cmp day.peck copy.peck
}

@test "the spool is synced at the stated interval" {
    strace -o /dev/null true || skip "strace cannot run here"
    ASAN_OPTIONS=detect_leaks=0 strace -f --seccomp-bpf -e trace=fdatasync -o calls \
        "${RIG[@]}" -o ipc://link --spool day.peck --sync-interval 0.1 --peer-timeout 0.1
    [ "$(grep -c fdatasync calls)" -ge 8 ]
}

@test "a killed rig is reported with its spool, which is recovered and served again" {
    start rig "${ENDLESS[@]}" -o ipc://link --spool day.peck --sync-interval 0.5
    start reader frames ipc://link -o seen.peck
    eventually holds seen.peck 500000
    crash rig
    ends reader 1 "sender vanished.*spool /.*/day.peck lacks at most the last 0.5 s"
    start rig frames --recover day.peck -o ipc://link
    frames ipc://link -o whole.peck
    ends rig 0 "warning: kept the first [0-9]+ bytes"
    "$PYTHON" - <<'END'
import peck_stream
seen, saved, whole = ([frame for frame in peck_stream.frames(open(name + ".peck", "rb").read())
                       if frame["type"] not in ("check", "arrival")]
                      for name in ("seen", "day", "whole"))
assert seen[:-1] == saved[:len(seen) - 1] and seen[-1]["type"] == "error"
assert whole[1:len(saved)] == saved[1:] and whole[-1] == {"type": "close"}
END
}

@test "a full disk under the spool stops the rig, and the reader does not take it for the end" {
    start reader frames --check ipc://link
    start rig prlimit --fsize=3000000 "${RIG[@]}" -o ipc://link --spool day.peck
    ends rig 1 "day.peck: File too large"
    ends reader 1 "truncated: .*day.peck: File too large; its spool .*frames --recover"
    frames --recover day.peck | frames --check
}

@test "a reader learns that its rig was stopped by a signal" {
    start rig "${ENDLESS[@]}" -o ipc://link --spool day.peck
    start reader frames ipc://link -o seen.peck
    eventually holds seen.peck 100000
    signal TERM rig
    ends reader 1 "stopped by SIGTERM; its spool .*frames --recover"
}

@test "a reader learns of a signal that comes while its rig is sending to it" {
    strace -o /dev/null true || skip "strace cannot run here"
    # The main thread reads the spool back only to send from it.
    start rig strace -D -o calls -e trace=pread64 -e inject=pread64:signal=TERM:when=30 \
        "${ENDLESS[@]}" -o ipc://link --spool day.peck
    start reader frames ipc://link -o seen.peck
    ends reader 1 "stopped by SIGTERM; its spool .*frames --recover"
}

@test "a spool goes on in new files, which are read as one stream or each alone" {
    start rig "${RIG[@]}" -o ipc://link --spool day.peck --spool-size 4 --tap ipc://tap
    start watcher frames --check ipc://tap
    frames ipc://link -o copy.peck
    ends rig 0
    ends watcher 0
    files=(day-*.peck)
    [ "${#files[@]}" -ge 5 ] && [ "${files[1]}" = day-000002.peck ]
    cat "${files[@]}" | frames -o joined.peck
    cmp joined.peck copy.peck
    power() { notch 50 | bandpower --every 1 | plot-export | awk -F, -v at="$1" '$1 == at'; }
    middle=$(frames "${files[2]}" 2>said | awk '/^  time:/ { print int(($7 + $10) / 2) }')
    grep "goes on in the spool's next file" said
    near "$(power "$middle" <"${files[2]}" | cut -d, -f3)" "$(power "$middle" <copy.peck | cut -d, -f3)" 1e-3
    refuses 1 "lacks a file" "cat ${files[0]} ${files[2]} | frames --check"
    refuses 2 "need a spool" "simulate bandit --spool-age 5"
}

@test "a spool is cut by age, and loses only files that every reader has received" {
    start rig "${ENDLESS[@]}" -o ipc://link --spool day.peck --spool-age 0.1 --spool-keep 0.1
    start watcher monitor A=ipc://link
    eventually test -e day-000012.peck
    [ -e day-000001.peck ]
    start reader frames ipc://link -o all.peck
    eventually test ! -e day-000012.peck
    start late frames ipc://link -o late.peck
    eventually holds late.peck 100000
    signal INT rig
    ends reader 0
    ends late 0 "warning: .*start of its spool has been deleted"
    ends rig 0
    frames all.peck | grep "from 0.000000 s"
    cmp <(plot-export -i all.peck | tail -n 1000) <(plot-export -i late.peck | tail -n 1000)
}

@test "a rig warns of its disk while there is still room" {
    unshare --mount --map-root-user true 2>/dev/null || skip "mount namespaces cannot be made here"
    mkdir small
    run -0 unshare --mount --map-root-user sh -c 'mount -t tmpfs -o size=80m none small && exec "$@"' \
        sh "${RIG[@]}" --speed 1e6 -o ipc://link --spool small/day.peck --peer-timeout 0.1
    [[ $output =~ disk\ of\ small/day.peck\ has\ only\ [678][0-9]\ MB\ free ]]
}

@test "an end that never appears, a frozen rig and a stopped amplifier are each reported" {
    start lonely frames ipc://nowhere
    start unread simulate bandit -o ipc://unread
    start frozen "${ENDLESS[@]}" -o ipc://link --spool day.peck
    start reader frames ipc://link -o seen.peck
    simulate bandit --trials 1 --channels 2 --files day
    start stopped acquire --follow day1.ns3 -o ipc://stopped --spool stopped.peck
    start waiting frames --check ipc://stopped
    eventually holds seen.peck 100000
    signal STOP frozen
    eventually grep "waiting for a sender at ipc://nowhere" lonely.err
    eventually grep "waiting for a reader of ipc://unread" unread.err
    eventually grep "ipc://link has sent nothing for 5 s" reader.err
    eventually grep "day1.ns3 has given no samples for 5 s" stopped.err
    eventually grep "ipc://stopped has sent no samples for 5 s" waiting.err
    signal CONT frozen
    eventually grep "ipc://link is sending again" reader.err
}

@test "a reader that was suspended does not blame its rig for the silence" {
    start rig "${ENDLESS[@]}" --channels 1 -o ipc://link --spool day.peck
    for reader in 1 2 3 4; do
        start $reader frames --list ipc://link
        eventually holds $reader.out 1
    done
    signal STOP 1 2 3 4
    sleep 5.5
    signal CONT 1 2 3 4
    signal INT rig
    for reader in 1 2 3 4; do
        ends $reader 0
    done
}

@test "Ctrl-C on the rig, or on rig and reader at once, ends both with everything delivered" {
    for interrupted in rig "reader rig"; do
        rm -f day.peck copy.peck
        start rig "${ENDLESS[@]}" -o ipc://link --spool day.peck
        start reader frames ipc://link -o copy.peck
        eventually holds copy.peck 100000
        # shellcheck disable=SC2086
        signal INT $interrupted
        ends rig 0
        ends reader 0
        cmp day.peck copy.peck
    done
}

@test "Ctrl-C on a reader completes what it has, and the rig goes on" {
    start rig "${ENDLESS[@]}" -o ipc://link --spool day.peck
    start reader frames ipc://link -o part.peck
    eventually holds part.peck 100000
    signal INT reader
    ends reader 0 "warning: stopped reading ipc://link at Ctrl-C"
    frames --check part.peck
    running rig
    signal INT rig
    ends rig 0 "warning: no reader .* took the whole stream, which is in day.peck"
    frames --check day.peck
}

@test "monitors may join late or stall, see their losses as gaps, and cost the main path nothing" {
    start rig "${RIG[@]}" --trials 400 --speed 75 --channels 32 -o main.peck --tap ipc://tap
    start stalled frames ipc://tap -o stalled.peck
    start frozen frames --list ipc://tap
    eventually holds stalled.peck 100000
    eventually holds frozen.out 1
    signal STOP stalled frozen
    eventually holds main.peck $(($(stat -c %s main.peck) + 12000000))
    start late derive twice=2*reward -i ipc://tap -o late.peck
    signal CONT stalled
    eventually holds late.peck 100000
    signal INT rig
    ends rig 0
    ends stalled 0
    ends late 0
    "$PYTHON" - <<'END'
import numpy as np, peck_stream
def load(name):
    return peck_stream.read(open(name + ".peck", "rb").read())
main = load("main")
(whole,) = main["signal"].stretches
for name in "stalled", "late":
    seen = load(name)
    stretches = seen["signal"].stretches
    starts = [round((s.origin - whole.origin) * 2000) for s in stretches]
    for start, stretch in zip(starts, stretches):
        assert np.array_equal(stretch.values, whole.values[start:start + len(stretch.values)])
    assert starts[-1] > 0 and starts[-1] + len(stretches[-1].values) == len(whole.values)
    assert seen["trials"]["choice"] == main["trials"]["choice"]
END
    frames stalled.peck | grep "gap at .* s: missed by this monitor"
    frames late.peck | grep "gap after 0 samples: missed by this monitor"
}

@test "a monitor that keeps up misses nothing, and hears of an error" {
    "$PYTHON" -c 'import sys, numpy as np, peck_stream
writer = peck_stream.Writer().stretch(np.arange(9000.0).reshape(-1, 3), 100)
sys.stdout.buffer.write(writer.stretch(np.ones((50, 3)), 100, origin=99).close())' >sent.peck
    mkfifo feed
    for size in "$(stat -c %s sent.peck)" 50000; do
        start source frames feed -o /dev/null --tap ipc://tap
        exec 4>feed
        head -c 30000 sent.peck >&4
        start monitor frames --list ipc://tap -o "seen$size.peck" 4>&-
        eventually holds monitor.out 1
        head -c "$size" sent.peck | tail -c +30001 >&4
        exec 4>&-
        if [ "$size" = 50000 ]; then
            ends source 1 truncated
            ends monitor 1 "ends with an error: frames: feed is truncated"
        else
            ends source 0
            ends monitor 0
            same_frames sent.peck "seen$size.peck"
        fi
    done
}

@test "--watch gives the rate of a running stream, and the delay when it stalls" {
    start rig simulate bandit --lfp --realtime --block 10 -o /dev/null --tap ipc://tap
    start monitor frames --watch ipc://tap
    # shellcheck disable=SC2016 # for awk
    steady='$3 > 1600 && $3 < 2400' stalled='$3 == 0 && $6 > 1000 && $7 == 0'
    reports() { awk "/ signal\$/ && $1 { found = 1 } END { exit !found }" monitor.out; }
    eventually reports "$steady"
    signal STOP rig
    eventually reports "$stalled"
    signal CONT rig
    signal INT rig
    ends rig 0
    ends monitor 0
}

#!/usr/bin/env bats
# monitor, on simulated rigs on this machine.

load common
load links

RIG=(simulate bandit --lfp --realtime --speed 20 --channels 4)

# shows RIG STATE: the monitor's latest line for that rig.
shows() {
    grep -E "^$1 " monitor.out | tail -n 1 | grep -E "^$1 +$2"
}

@test "each state is shown, and the alarm gets the facts as data" {
    # shellcheck disable=SC2016 # neither is for this shell
    name='a$(>hacked)' alarm='echo "$PECK_RIG|$PECK_FORMER_STATE|$PECK_STATE" >>alarms'
    start monitor monitor "$name=ipc://a" b=ipc://b --every 0.1 --silence 1.5 --alarm "$alarm"
    eventually shows b absent
    start rig "${RIG[@]}" -o ipc://link --spool day.peck --tap ipc://a
    eventually shows 'a.*\)' 'ok( +[0-9.]+){8}$'
    signal STOP rig
    eventually shows 'a.*\)' silent
    signal CONT rig
    eventually shows 'a.*\)' ok
    crash rig
    eventually shows 'a.*\)' 'failed.*vanished'
    start rig "${RIG[@]}" --trials 6 -o again.peck --tap ipc://a
    eventually shows 'a.*\)' ended
    right=$(plot-export -i again.peck -t trials | column correct | awk '{ s += $1 } END { printf "%.0f", 100 * s / NR }')
    shows 'a.*\)' "ended.* 6 +$right$"
    signal INT monitor
    ends monitor 0
    for change in 'waiting|absent' 'absent|ok' 'ok|silent' 'silent|' '|failed' 'failed|ok'; do
        grep -F "$name|" alarms | grep -F "$change"
    done
    [ "$(grep -c '^b|' alarms)" -eq 1 ] && [ ! -e hacked ]
}

@test "a rig that ends while the monitor is behind has not failed" {
    start monitor monitor a=ipc://a --every 0.1
    start rig "${RIG[@]}" -o day.peck --tap ipc://a
    eventually shows a ok
    signal STOP monitor
    sleep 1
    signal INT rig
    sleep 1
    signal CONT monitor
    eventually shows a ended
}

@test "a rig that exits while it offers its closed stream again has not failed" {
    start monitor monitor a=ipc://a --every 0.1
    "$PYTHON" - <<'END'
import peck_stream
from peck_socket import Sender
rig = Sender("ipc://a")
for delivers in True, False:
    rig.expect(b"")
    rig.send(b"S", 0)
    rig.expect(b"W")
    if delivers:
        rig.send(b"D", 0, peck_stream.Writer(live=True).rows({"reward": [1]}).close())
END
    eventually shows a ended
    start rig "${RIG[@]}" -o day.peck --tap ipc://a
    eventually shows a ok
    run ! grep failed monitor.out
}

@test "bad channels, gaps and mislabelled trials are faults" {
    "$PYTHON" - <<'END'
import numpy as np, peck_stream
noise = np.random.default_rng(1).normal(0, 20, (4000, 6))
def save(name, writer):
    open(name + ".peck", "wb").write(writer.data)
save("dead", peck_stream.Writer(live=True).stretch(noise * [1, 1, 0, 1, 1, 1], 1000))
save("gap", peck_stream.Writer(live=True).stretch(noise, 1000).stretch(noise, 1000, origin=9))
save("trial", peck_stream.Writer(live=True).stretch(noise, 1000).rows({"choice": ["a", "?"], "reward": [1, 0]}))
END
    for rig in dead gap trial; do
        mkfifo $rig.feed
    done
    start dead quality --every 2 --keep-signal -i dead.feed -o /dev/null --tap ipc://dead
    start gap frames gap.feed -o /dev/null --tap ipc://gap
    start trial qlearn --running --arms a,b -i trial.feed -o /dev/null --tap ipc://trial
    start monitor monitor dead=ipc://dead gap=ipc://gap trial=ipc://trial --every 0.1 --silence 99
    exec 4>dead.feed 5>gap.feed 6>trial.feed
    cat dead.peck >&4
    cat gap.peck >&5
    cat trial.peck >&6
    eventually shows dead 'bad_channels.* ch3$'
    eventually shows gap gap
    eventually shows trial 'bad_trial.*trial 2: unknown_choice'
}

@test "watching takes nothing from a reader, and is no acknowledgement" {
    start unspooled simulate bandit -o ipc://once
    start spooled simulate bandit -o ipc://spooled --spool day.peck
    start monitor monitor once=ipc://once spooled=ipc://spooled --every 0.1
    eventually shows once 'failed.*give it a --tap'
    eventually shows spooled ended
    running spooled
    frames --check ipc://once
    frames --check ipc://spooled
    eventually stopped spooled
    refuses 2 'NAME=ENDPOINT' 'monitor ipc://once'
    refuses 2 'two rigs' 'monitor a=ipc://x a=ipc://y'
}

# Starts a rig whose channel is named in markup, and a monitor on $port.
serve() {
    port=$(loopback | sed 's/.*://')
    "$PYTHON" -c 'import sys, numpy as np, peck_stream
writer = peck_stream.Writer().stretch(np.random.default_rng(1).normal(0, 20, (9000, 2)), 1000)
sys.stdout.buffer.write(writer.rows({"reward": [1, 0, 1, 1]}).close().replace(b"\xa3ch1", b"\xa3<i>"))' |
        bandpower --every 0.25 --method causal --keep-signal -o day.peck
    start rig frames day.peck -o ipc://link --spool spool.peck
    start monitor monitor '<b>one</b>=ipc://link' two=ipc://none --http "$port" --every 0.1 --silence 0.5
    eventually shows '<b>one</b>' ended
    eventually shows two absent
}

@test "the web server only reads, only for loopback's names, and no stalled browser holds it up" {
    serve
    "$PYTHON" - "$port" <<'END'
import http.client, json, socket, sys
import numpy as np, peck_stream
port = int(sys.argv[1])
def ask(path, method="GET", host="localhost:1234"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(method, path, headers={"Host": host})
    answer = connection.getresponse()
    return answer.status, answer.read()
stalled = [socket.create_connection(("127.0.0.1", port)) for _ in range(100)]
for i, browser in enumerate(stalled):
    browser.send(b"GET /rigs.json HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500 if i % 2 else b"GET /")
one, two = json.loads(ask("/rigs.json")[1])
day = peck_stream.read(open("day.peck", "rb").read())
steps = day["signal"].values[-4000:, 0].reshape(-1, 10)
assert np.allclose(one["traces"]["channels"][0]["high"], steps.max(1), rtol=1e-5)
assert np.isclose(one["power"]["bands"][3]["db"][-1], 10 * np.log10(day["power"]["gamma_power"][-1]))
assert np.allclose(one["learning"]["accuracy"], [1, 1 / 2, 2 / 3, 3 / 4]) and two["fault"]
assert [ask("/", host=host)[0] for host in ("localhost.example", "example", "127.0.0.1")] == [403, 403, 200]
assert (ask("/", "POST")[0], ask("/../day.peck")[0]) == (405, 404)
assert socket.socket().connect_ex(("127.0.0.2", port)) != 0
END
    refuses 1 'free port' "monitor a=ipc://none --http $port"
}

@test "a browser shows each rig, and its labels as text" {
    command -v chromium >/dev/null || skip "chromium is not installed"
    serve
    [ "$(id -u)" -ne 0 ] || unsafe=--no-sandbox
    HOME=$PWD timeout 120 chromium ${unsafe:+"$unsafe"} --headless --disable-gpu --disable-quic \
        --no-first-run --disable-background-networking --disable-component-update --disable-sync \
        --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE localhost' --user-data-dir=profile \
        --virtual-time-budget=900 --dump-dom "http://localhost:$port" >page 2>said 3>&-
    grep -F '<h2>&lt;b&gt;one&lt;/b&gt;</h2><span class="state">ended</span>' page
    grep -F '<h1 class="fault">Check two</h1>' page
    grep -F '<dt>Accuracy</dt><dd>75%</dd>' page
    grep -E 'Power, last 9 s.*>gamma<' page
}

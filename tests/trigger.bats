#!/usr/bin/env bats
# trigger, with stand-ins for the task that listen on loopback.

load common
load live

@test "a datagram leaves for each row that passes, outside the refractory period" {
    check check_trigger datagrams
}

@test "stream sockets and a serial device get the same lines, and a lost task is rejoined" {
    check check_trigger streams
}

@test "nothing is sent for a replayed spool, a log's old rows, or data held up in a stalled stage" {
    check check_trigger old_data
}

@test "a rig whose clock is wrong neither hides old data nor makes new data old" {
    check check_trigger wrong_clock
}

@test "a condition uses the latest row of another table, live and in a saved stream" {
    check check_trigger latest
}

@test "a saved stream sends nothing, and shows what would have been sent" {
    printf 'time,x\n1,1\n1.5,1\n2,1\n3,0\n4,1\n' >rows.csv
    acquire rows.csv | trigger --when 'x == 1' --refractory 1 --to udp://:9 | plot-export >record.csv
    [ "$(column trigger_status <record.csv | xargs)" = "not_live refractory not_live not_live" ]
}

@test "mistakes are refused before anything is sent" {
    simulate bandit --trials 3 -o day.peck
    refuses 2 "no serial device" "trigger -i day.peck --when reward --to day.peck"
    refuses 2 "write udp://:PORT" "trigger -i day.peck --when reward --to udp://localhost"
    refuses 1 "--send.*absent" "trigger -i day.peck --when reward --to udp://:9 --send absent"
    refuses 1 "no other table 'power'" "trigger -i day.peck --when reward --to udp://:9 --latest power"
}

@test "the example task is rewarded for its gamma bursts" {
    "$PYTHON" "$PECK_ROOT/examples/reward_gamma.py" >said 3>&-
    cat said
    [ "$(grep -c '^reward' said)" -ge 2 ]
    awk '/^burst/ { burst = $3 } /^reward/ && !($3 > burst && $3 < burst + 0.6) { exit 1 }' said
}

@test "the example task gets the model's odds back after each trial" {
    "$PYTHON" "$PECK_ROOT/examples/next_choice.py" >said 3>&-
    [ "$(grep -c '^trial' said)" -eq 60 ]
    tail -n 1 said | awk '{ exit !($NF > 0.6) }'
}

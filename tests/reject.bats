#!/usr/bin/env bats

load common

check() {
    "$PYTHON" -m check_reject "$@"
}

# Twenty rows of one bird. Row 3 has outlying gamma, row 12 an outlying theta baseline, row 15 an
# extreme ratio from ordinary powers, and row 18 no values.
bird() {
    awk -v bird="$1" -v scale="$2" 'BEGIN {
        print "bird,theta_power,theta_baseline,theta,theta_db,gamma_power"
        for (row = 1; row <= 20; row++) {
            power = row == 15 ? 4 : 1
            baseline = row == 12 ? 100 : 1 / power
            if (row == 18) print bird ",,,,,"
            else print bird "," scale * power "," scale * baseline "," power / baseline ",0," scale * (row == 3 ? 100 : 1)
        }
    }'
}

flagged() {
    plot-export | column reject_status | grep -vn '^ok$' | xargs
}

@test "blanks the band of a row whose power or baseline is outlying, and keeps every row" {
    bird A 1 | acquire | reject | plot-export -o out.csv
    [ "$(wc -l <out.csv)" -eq 21 ]
    [ "$(sed -n 4p out.csv)" = "A,1,1,1,0,,1,outlying gamma" ]
    [ "$(sed -n 13p out.csv)" = "A,,,,,1,1,outlying theta" ]
    [ "$(sed -n 16p out.csv)" = "A,4,0.25,16,0,1,0,ok" ]
    [ "$(grep -c ',0,ok$' out.csv)" -eq 18 ]
}

@test "--rule mean has --factor times the mean of the values present as its limit" {
    bird A 1 >a.csv # gamma's mean is 118 / 19, and row 3 has 16.10 times that
    [ "$(acquire a.csv | reject --rule mean --bands gamma --factor 16.1 | flagged)" = "3:outlying gamma" ]
    [ "$(acquire a.csv | reject --rule mean --bands gamma --factor 16.11 | plot-export | grep -c ok)" -eq 20 ]
}

@test "--by gives each animal its own mean" {
    { bird A 1 && bird B 1000 | sed 1d; } >both.csv
    [ "$(acquire both.csv | reject --bands gamma | flagged)" = "23:outlying gamma" ]
    [ "$(acquire both.csv | reject --bands gamma --rule mean --by bird | flagged)" = \
        "3:outlying gamma 23:outlying gamma" ]
    [ "$(acquire both.csv | reject --bands gamma --by bird | flagged)" = \
        "3:outlying gamma 23:outlying gamma" ]
}

@test "--running judges a row by the rows up to it" {
    [ "$(bird A 1 | acquire | reject --running --rule mean | flagged)" = "12:outlying theta" ]
    [ "$(bird A 1 | acquire | reject --running | flagged)" = "3:outlying gamma 12:outlying theta" ]
    [ "$(bird A 1 | sed 2d | acquire | reject --running | flagged)" = "11:outlying theta" ]
}

@test "finds the bands of joined sessions, and leaves other powers alone" {
    for session in 1 2; do
        simulate bandit --lfp --rate 500 --channels 2 --artefacts 0.05 --session "$session" |
            derive 'laser_power=1000*(trial==7)' |
            bandpower --at outcome_time --window 0,0.5 -o "day$session.peck"
    done
    acquire --concat day1.peck day2.peck | plot-export -o before.csv
    acquire --concat day1.peck day2.peck | reject --rule mean | plot-export -o after.csv
    diff <(column laser_power <before.csv) <(column laser_power <after.csv)
    column gamma_power <before.csv | awk '
        { power[NR] = $1; sum += $1; count += $1 != "" }
        END { for (i = 1; i <= NR; i++) print (power[i] > 5 * sum / count ? "" : power[i]) }' >expected
    diff expected <(column gamma_power <after.csv)
    grep -q 'outlying.*gamma' after.csv
}

@test "an animal with no power at all passes" {
    { bird A 1 && echo B,,,,, && echo B,,,,,; } | acquire | reject --by bird | plot-export -o out.csv
    [ "$(grep -c '^B,,,,,,0,ok$' out.csv)" -eq 2 ]
}

@test "an empty table stays empty" {
    [ "$(echo x_power | acquire | reject | plot-export)" = "x_power,rejected,reject_status" ]
}

@test "refuses a table without band power" {
    printf 'x,y_power\n1,high\n' >text.csv
    printf 'x,y\n1,2\n' >none.csv
    refuses 1 'run bandpower first' 'acquire none.csv | reject'
    refuses 1 'row 1' 'acquire text.csv | reject'
    refuses 1 'z_power' 'acquire text.csv | reject --bands z'
}

@test "one huge artefact does not hide the others" {
    check hidden_artefacts
}

@test "a session with more gain keeps its trials" {
    check sessions
}

@test "blanks power that is far too low" {
    check low_power
}

@test "loses few clean trials" {
    check clean_trials
}

@test "judges each channel and frequency of a map by its mean over lag" {
    check maps
}

@test "--peak-to-peak blanks the epochs that NumPy's range picks" {
    check peak_to_peak
    refuses 1 'no axis lag' 'simulate bandit --lfp --trials 1 | quality | reject -t quality --peak-to-peak 9'
}

@test "--peak-to-peak warns when it blanks most epochs, and names the worst channel" {
    printf '%s\n' a,b,c 0,0,0 9,9,1 0,0,0 1,9,1 0,0,0 1,5,1 0,0,0 1,2,1 >eeg.csv
    printf '%s\n' at 0 2 4 6 7 >trials.csv
    acquire --rate 1 eeg.csv trials.csv | epoch --at at --window 0,2 -o epochs.peck
    reject -i epochs.peck --peak-to-peak 4 -o out.peck 2>warning
    grep '3 of 4 epochs were blanked.* such as b, which is over it in 3' warning
    reject -i epochs.peck --peak-to-peak 6 -o out.peck 2>warning
    [ ! -s warning ]
}

#!/usr/bin/env bats

load common
load learners

@test "both read-outs follow the rule, for any number of rates" {
    check vote
}

@test "no learner's results depend on how rows are batched" {
    check batches
}

@test "a missing reward leaves every learner alone" {
    check missing
}

@test "interleaved groups and resets equal separate runs" {
    check episodes
}

@test "constant, huge and tiny rewards give finite results" {
    check extremes
}

@test "ten million trials need no more memory" {
    stays_flat hetlearn
}

@test "a row comes out while the input is still open" {
    simulate drift --trials 1 >whole.peck
    "$PYTHON" - <<'END'
import subprocess
import msgpack
from peck_stream import frames
sent = [f for f in frames(open("whole.peck", "rb").read()) if f["type"] not in ("end", "close")]
with subprocess.Popen(["timeout", "20", "hetlearn"], bufsize=0, stdin=subprocess.PIPE,
                      stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as learner:
    learner.stdin.write(b"".join(map(msgpack.packb, sent)))
    assert any(frame["type"] == "rows" for frame in msgpack.Unpacker(learner.stdout))
END
}

@test "the errors of figures 1 and 2" {
    learner=(hetlearn --rates "0.35,0.675,1")
    close_to "$(mean_error figure1 1000 'trial <= 500' "${learner[@]}")" 0.490
    close_to "$(mean_error figure1 1000 1 "${learner[@]}")" 0.356
    close_to "$(mean_error figure2 4000 'trial > 10 and trial <= 100' "${learner[@]}")" 0.617
    close_to "$(mean_error figure2 4000 'trial > 900' "${learner[@]}")" 0.619
}

@test "the errors of figure 3" {
    for world in a:1.35 b:3.41 c:2.37 d:3.30; do
        close_to "$(mean_error "figure3${world%:*}" 300 1 hetlearn)" "${world#*:}"
    done
}

@test "a fit has SciPy's optimum and likelihood" {
    check likelihood
}

@test "a group too small to fit is flagged, and the others are fitted" {
    printf '%s\n' who,guess,reward a,1,2 a,2,2 b,,9 b,0,8 b,4,0 b,2,6 b,4,4 >subjects.csv
    acquire subjects.csv | hetlearn --by who --rates 0.9 --fit guess -o fitted.peck
    [ "$(plot-export -i fitted.peck | column status | head -n 1)" = "too_few_trials" ]
    near "$(plot-export -i fitted.peck | column rate_1 | tail -n 1)" 0.5 1e-6
    [ "$(plot-export -i fitted.peck -t trials | column prediction | head -n 4 | xargs)" = 0 ]
}

@test "fits do not depend on the number of threads" {
    simulate drift --runs 6 --trials 60 >walks.peck
    for threads in 1 3; do
        PECK_THREADS=$threads hetlearn -i walks.peck --by run --fit state | plot-export >"$threads"
    done
    cmp 1 3
}

@test "an empty table gives empty results" {
    [ "$(simulate drift | hetlearn --where 0 --keep trial,estimate | plot-export)" = trial,estimate ]
    [ "$(simulate drift | hetlearn --where 0 --fit state | plot-export | wc -l)" -eq 1 ]
}

@test "bad input and options get one line" {
    printf 'reward\n1\nwon\n' >words.csv
    refuses 1 'row 2' 'acquire words.csv | hetlearn'
    "$PYTHON" -c 'import check_learners as c
open("infinite.peck", "wb").write(c.stream(reward=[1, 1e999]))'
    refuses 1 'row 2; it must be finite' 'hetlearn -i infinite.peck'
    refuses 1 'state, reward' 'simulate drift | hetlearn --reward food'
    refuses 1 'by run' 'simulate drift --runs 2 | hetlearn'
    refuses 1 'prefix' 'simulate drift | hetlearn | hetlearn'
    refuses 2 'rates' 'hetlearn --rates 0.5,1.5 </dev/null'
    refuses 2 'at most 8' 'hetlearn --fit x --rates 0,0,0,0,0,0,0,0,0 </dev/null'
}

# unlike_authors OURS THEIRS TOLERANCE: the subjects and blocks in which two columns differ.
unlike_authors() {
    local theirs=$PECK_DATA/behaviour/piray2024/author_fits_exp1.csv
    column "$1" | paste -d, - <(column "$2" <"$theirs") <(tail -n +2 "$theirs") |
        awk -F, -v most="$3" '($1 - $2)^2 > most^2 { print $3 ":" $4 } END { print NR " rows" }' |
        xargs
}

@test "piray2024: the authors' regression learning rates" {
    need_data
    "$PECK_ROOT/examples/piray2024_rates.sh" "$PECK_DATA/behaviour/piray2024/exp1.csv" >rates.csv
    [ "$(unlike_authors slope regression_lr 1e-12 <rates.csv)" = "892 rows" ]
}

@test "piray2024: the authors' delta-rule rates, but for one where theirs is a local optimum" {
    need_data
    acquire "$PECK_DATA/behaviour/piray2024/exp1.csv" -o trials.peck
    fit=(hetlearn -i trials.peck --by "subject,block" --v0 60 --reward bag --fit bucket)
    "${fit[@]}" --rates 0.5 | plot-export >fits.csv
    [ "$(unlike_authors rate_1 rw_alpha 1e-4 <fits.csv)" = "81:3 892 rows" ]
    theirs=$("${fit[@]}" --rates 0.8362 --hold rates | plot-export |
        grep -E '^(subject|81,3),' | column nll)
    ours=$(grep -E '^(subject|81,3),' fits.csv | column nll)
    awk -v ours="$ours" -v theirs="$theirs" 'BEGIN { exit !(ours > 0 && ours < theirs) }'
}

# names_the_winner SUBJECTS: the comparison on stdin counts everyone, and its winner has least BIC.
names_the_winner() {
    tee comparison.csv
    awk -F, -v subjects="$1" 'NR == 1 { split($0, names) }
        NR == 2 { least = 1; for (i = 2; i <= 3; i++) if ($i < $least) least = i
                  ok = names[least] == $7 "_bic" && $4 + $5 + $6 == subjects }
        END { exit !ok }' comparison.csv
}

@test "the learners are compared on piray2024 and helicopter" {
    need_data
    "$PECK_ROOT/examples/piray2024.sh" "$PECK_DATA/behaviour/piray2024/exp1.csv" |
        names_the_winner 223
    "$PECK_ROOT/examples/helicopter.sh" "$PECK_DATA"/behaviour/helicopter/*.tsv |
        names_the_winner 10
}

@test "the comparison finds the learner that made the predictions" {
    for maker in "fixed:hetlearn --rates 0.3" "hetlearn:hetlearn --rates 0.05,0.3,1 --tau 0.5" \
        "kalman:kalman --volatility 0.01 --stochasticity 1 --c0 5"; do
        read -ra learner <<<"${maker#*:}"
        simulate drift --world figure3d --runs 4 --trials 300 |
            "${learner[@]}" --by run --keep run,trial,reward,prediction |
            derive --by run 'guess=prediction + 0.3 * sin(trial * trial)' --drop prediction |
            "$PECK_ROOT/examples/compare_learners.sh" run --fit guess --v0 0 >comparison.csv
        [ "$(column winner <comparison.csv)" = "${maker%%:*}" ]
    done
}

@test "hetlearn.mk makes its report, and remakes only what a setting changes" {
    study=(make -j4 -f "$PECK_ROOT/pipelines/hetlearn.mk" PECK_BIN="$PECK_BUILD/bin" RUNS=20)
    "${study[@]}" FLIES=3
    for title in "fig. 1" "fig. 2" "fig. 3D" supplement Extinction Second-order; do
        grep -q "$title" hetlearn-results/report.html
    done
    close_to "$(column mean <hetlearn-results/figure3-errors.csv | head -n 1)" 1.35
    near "$(column rho <hetlearn-results/figure2-regression.csv)" -0.73 0.25
    "${study[@]}" FLIES=3 --question
    touch before
    "${study[@]}" FLIES=4
    [ hetlearn-results/extinction.svg -nt before ]
    [ hetlearn-results/figure3-error.svg -ot before ]
}

#!/usr/bin/env bats
# The makefiles of the pigeon study.

load common

export PECK_BIN=$PECK_BUILD/bin
pipelines=$PECK_ROOT/pipelines

# value FILE ROW COLUMN: a cell of results/FILE.csv, in the row that starts with ROW.
value() {
    awk -F, -v row="$2" 'NR == 1 || $1 == row' "results/$1.csv" | column "$3"
}

holds() {
    echo "$1"
    awk "BEGIN { exit !($1) }"
}

# Two small birds, with a session each.
small_study() {
    for bird in 1 2; do
        simulate bandit --seed $bird --trials 90 --session-trials 90 --channels 1 --rate 1000 \
            --files "bird$bird-"
    done
    printf '%s\n' subject,recording,trials A,bird1-1.ns2,bird1-1.csv B,bird2-1.ns2,bird2-1.csv \
        >sessions.csv
}

study() {
    make -j 4 -f "$pipelines/pigeon.mk" STAGES=3 STAGE_TRIALS=40 "$@"
}

@test "the demo recovers the drifting bias and what gamma follows" {
    make -j 4 -f "$pipelines/demo.mk"
    holds "$(value drift-across-subjects bias_first high) < 0"
    holds "$(value drift-across-subjects bias_last low) > 0"
    holds "$(value drift-across-subjects slope p) < 0.05"
    for rival in one_rate_q_S+ rpe; do
        holds "$(value gamma-follows $rival difference_low) > 0"
    done
    [ "$(grep -c ',q_S+,.*\*$' results/spearman.csv)" -eq 5 ]
    [ "$(du -sm . | cut -f1)" -lt 190 ]
}

@test "unbiased birds with uncoupled gamma show neither effect" {
    make -j 4 -f "$pipelines/demo.mk" BIRD='--coupling 0 --channels 4' \
        results/{drift-across-subjects,gamma-follows,spearman-across-subjects}.html
    holds "$(value drift-across-subjects slope p) > 0.05"
    holds "$(value spearman-across-subjects q_S+ p) > 0.05"
    for rival in one_rate_q_S+ rpe; do
        holds "$(value gamma-follows $rival p) > 0.05"
    done
}

@test "only what is stale is made again" {
    small_study
    study
    study -q
    touch bird2-1.ns2
    [ "$(study | grep -E '^(reading|fitting)' | xargs)" = "reading ./bird2-1.csv fitting B" ]
    [ "$(study STAGES=2 | grep -E '^(reading|fitting)' | sort | xargs)" = "fitting A fitting B" ]
    sed -i '$d' sessions.csv
    study STAGES=2
    [ "$(column subject <results/drift.csv)" = A ]
}

@test "a failed step leaves no target, and the next run goes on" {
    small_study
    cp bird2-1.csv good.csv
    sed -i '1s/outcome_time/peck_time/' bird2-1.csv
    run -2 study -k
    [[ $output == *"no column 'outcome_time'"* ]]
    [ "$(find results -name '*session_*.peck*' | wc -l)" -eq 1 ]
    mv good.csv bird2-1.csv
    study
    echo C,bird3-1.ns2,bird3-1.csv >>sessions.csv
    run -2 study
    [[ $output == *"row 3: there is no file"* ]]
}

@test "trials that miss their recording, or one subject in two cases, stop the study" {
    small_study
    acquire bird2-1.csv | derive --replace 'outcome_time = outcome_time + 5000' |
        plot-export -o late.csv
    sed -i s/bird2-1.csv/late.csv/ sessions.csv
    run -2 study
    [[ $output == *"late.csv' fall outside their recording"* ]]
    run -2 study
    sed -i s/^B,/a,/ sessions.csv
    run -2 study
    [[ $output == *"'a' and 'A' differ only in letter case"* ]]
}

@test "a subject without recordings is in the behavioural half alone" {
    small_study
    echo C,,bird1-1.csv >>sessions.csv
    study
    [ "$(column subject <results/drift.csv | xargs)" = "A B C" ]
    [ "$(value spearman-across-subjects q_S+ units)" = 2 ]
}

@test "names stay text" {
    small_study
    # shellcheck disable=SC2016 # nothing here may be expanded
    odd='=a b'\''c $(touch made) `touch made`; <script>#:%*'$'\n''-'
    mv bird1-1.ns2 "$odd.ns2"
    mv bird1-1.csv "$odd.csv"
    printf 'Subject;Recording;Trials\r\n"%s";"%s.ns2";"%s.csv"\r\nB;bird2-1.ns2;bird2-1.csv\r\n' \
        "$odd" "$odd" "$odd" >sessions.csv
    study
    [ -z "$(find . -name made)" ]
    run -1 grep -c '<script>#' results/report.html
    cmp <(printf '%s\0B\0' "$odd") \
        <(plot-export -i results/work/cohort.peck -t drift --columns subject --format nul)
}

@test "a session with a sync code is put on its recording's clock" {
    simulate bandit --lfp --trials 90 --session-trials 90 --channels 1 --rate 1000 -o all.peck
    plot-export -i all.peck -o rig.edf
    plot-export -i all.peck -t trials -o true.csv
    derive -i all.peck --replace 'iti_time=77 + 1.0001 * iti_time' \
        'outcome_time=77 + 1.0001 * outcome_time' | plot-export -o task.csv
    printf '%s\n' subject,recording,trials,sync A,rig.edf,true.csv, B,rig.edf,task.csv,1 \
        >sessions.csv
    study results/spearman.html
    near "$(grep '^B,q_S+' results/spearman.csv | cut -d, -f4)" \
        "$(grep '^A,q_S+' results/spearman.csv | cut -d, -f4)" 0.01
}

@test "the behavioural half runs on real mice" {
    need_data
    "$PECK_ROOT/examples/trepka2021.sh" "$PECK_DATA/behaviour/trepka2021/mice.csv" \
        QLEARN_FLAGS='--resamples 19'
    [ "$(column p <results/drift.csv | grep -c .)" -eq 16 ]
    [ "$(column bias <results/fits.csv | grep -c .)" -eq 160 ]
    [ -s results/report.html ]
}

@test "recovery at 200 trials is as SciPy finds it, and the smallest window is named" {
    make -j 4 -f "$pipelines/recovery.mk" WINDOWS='50 200' RUNS=1500 LEVEL=0.72 OUT=results
    score() {
        grep "^two-rate,$1,200," results/recovery.csv | cut -d, -f4
    }
    # SciPy's fits to 2000 learners give 0.61, 0.77 and 0.77.
    near "$(score alpha_pos)" 0.61 0.06
    near "$(score alpha_neg)" 0.77 0.05
    near "$(score beta)" 0.77 0.05
    grep -qx two-rate,alpha_neg,200 results/smallest-window.csv
    grep -qx two-rate,alpha_pos, results/smallest-window.csv
}

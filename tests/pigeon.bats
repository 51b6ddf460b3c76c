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

@test "the demo finds what was put in, and says so first" {
    [ -z "${PECK_SANITIZED:-}" ] || skip 'too slow under the sanitizers'
    make -j 4 -f "$pipelines/demo.mk"
    holds "$(value cohort-bias early bias) < 0 && $(value cohort-bias late low) > 0"
    for claim in 'bias rose' 'Gamma power followed the value of S+' 'higher after S+ than after S-' \
        'two-rate value explained' 'greater early than late'; do
        grep -F "$claim" results/findings.txt
        grep -qF "$claim" results/report.html
    done
    [ "$(grep -c '\*$' results/choices-late.csv),$(grep -c '^S+.*\*$' results/early-late.csv)" = 4,4 ]
    holds "$(value gamma-by-reward-plus gamma_db p) > 0.05"
    holds "$(value value-clusters 1 p) <= 0.05 && $(value value-clusters 1 lag_last) > 0.4"
    [ "$(grep -c ',q_S+,.*\*$' results/spearman.csv)" -eq 5 ]
    [ "$(du -sm . | cut -f1)" -lt 190 ]
}

@test "gamma that only grows with time, or only follows choice, codes no value" {
    [ -z "${PECK_SANITIZED:-}" ] || skip 'too slow under the sanitizers'
    for cause in growth choice-effect; do
        make -j 4 -f "$pipelines/demo.mk" BIRD_SESSIONS=8 STAGES=4 MAP= RATE=500 TASK= \
            BIRD="--coupling 0 --$cause 4 --channels 2 --rate 500 --alpha-pos 0.05 --beta 3" \
            results/findings.txt
        holds "$(value spearman-across-subjects q_S+ p_naive) < 0.001"
        grep 'was not found to follow the value' results/findings.txt
        run -1 grep 'two-rate\|bias rose\|bias fell' results/findings.txt
    done
}

@test "the preprocessing, the bands and the model are settings" {
    small_study
    study BANDS='slow=4,12 fast=40,90' BAND=fast PREPROCESS='bandpass --low 2' MODEL=pearce-hall MAP=
    [ "$(column variable <results/choices-late.csv | xargs)" = 'slow fast' ]
    grep -i 'fast power' results/findings.txt
    [ ! -e results/bias.svg ]
    grep -aq 'bandpass --low 2' results/work/sessions/A.01.peck
    refuses 2 'BAND must be one of the BANDS' "make -f $pipelines/pigeon.mk BANDS=slow=4,12"
}

@test "a misnamed column of recordings or sync codes is refused, and one of notes is not" {
    small_study
    for name in recordings lfp; do
        sed "1s/recording/$name/" sessions.csv >wrong.csv
        run -2 study SESSIONS=wrong.csv
        [[ $output == *"a column '$name' but none named recording"* ]]
    done
    sed '1s/$/,sync_code/; 2,$s/$/,1/' sessions.csv >wrong.csv
    run -2 study SESSIONS=wrong.csv
    [[ $output == *"a column 'sync_code' but none named sync"* ]]
    printf '%s\n' subject,trials,notes A,bird1-1.csv,sleepy >sessions.csv
    study
    grep 'behaviour alone' results/findings.txt
}

@test "SRUN runs each recording's pipeline as one job" {
    small_study
    # shellcheck disable=SC2016 # the script expands these
    printf '%s\n' '#!/bin/sh' 'echo "$1" >>jobs.log; shift; exec "$@"' >runner
    chmod +x runner
    study SRUN='./runner --cpus=2' results/work/cohort.peck
    [ "$(xargs <jobs.log)" = '--cpus=2 --cpus=2' ]
}

@test "the template is a whole study, and follows its subjects and its own text" {
    mkdir data aside
    cp "$pipelines/template.mk" Makefile
    refuses 2 'no subjects' make
    for bird in 1 2 3; do
        simulate bandit --seed $bird --trials 60 --session-trials 60 --channels 2 --files data/b$bird
    done
    subjects() {
        make -j 4 >/dev/null && plot-export -i cohort.peck --columns subject | uniq | xargs
    }
    mv data/b3* aside
    [ "$(subjects)" = 'subject b11 b21' ]
    grep -q 'Gamma and prediction error' report.html
    mv aside/* data
    [ "$(subjects)" = 'subject b11 b21 b31' ]
    mv data/b1* aside
    [ "$(subjects)" = 'subject b21 b31' ]
    run -1 make -q -W Makefile b21.peck
    mv aside/b11.csv data
    refuses 2 'data/b11.ns3' make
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
    [ "$(find results/work/sessions -name '*.peck*' | wc -l)" -eq 1 ]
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

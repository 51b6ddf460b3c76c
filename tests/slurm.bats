#!/usr/bin/env bats
# The pigeon study through srun, on a cluster of the test's own.

load common

export PECK_BIN=$PECK_BUILD/bin

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    [ "$(id -u)" -eq 0 ] || skip "a Slurm cluster needs root"
    [ -x /usr/sbin/slurmctld ] || skip "Slurm is not installed; run make slurm"
    unshare --net --pid --fork true || skip "namespaces cannot be made here"
    echo subject,recording,trials >sessions.csv
    for bird in 1 2; do
        simulate bandit --seed $bird --trials 90 --session-trials 45 --channels 1 --rate 1000 \
            --files "bird $bird-"
        for session in "bird $bird-"{1,2}; do
            echo "$bird,$session.ns2,$session.csv" >>sessions.csv
        done
    done
}

study=(make -j 4 -f "$PECK_ROOT/pipelines/pigeon.mk" STAGES=3 STAGE_TRIALS=40)

on_cluster() {
    timeout -s KILL 200 "$PECK_ROOT/tests/cluster" "${study[@]}" SRUN=srun 3>&-
}

@test "each recording is a job, and the results are those without Slurm" {
    on_cluster
    [ "$(grep -c JobState=COMPLETED cluster/jobs)" -eq 4 ]
    "${study[@]}" OUT=plain
    [ -s results/report.html ]
    for table in plain/*.csv; do
        cmp "$table" "results/${table#plain/}"
    done
}

@test "a job that fails stops the study, with its message" {
    truncate -s 100 "bird 2-1.ns2"
    run -2 on_cluster
    [[ $output == *"bird 2-1.ns2: the file is cut short"* ]]
    [ ! -e results/report.html ]
}

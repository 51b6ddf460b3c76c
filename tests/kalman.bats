#!/usr/bin/env bats

load common
load learners

told=(kalman --volatility volatility --stochasticity stochasticity)
particles=("${told[@]}" --estimate particles)

@test "told the variances, it gives the Gaussian posterior" {
    check posterior
}

@test "ALS equals least squares on the autocovariances" {
    check als
}

@test "many particles agree with importance sampling" {
    check particles
}

@test "a row without a reward needs no variances" {
    check blank_rows
}

@test "particles follow the seed" {
    simulate drift --trials 20 >walk.peck
    "${particles[@]}" -i walk.peck | plot-export >first
    "${particles[@]}" -i walk.peck --seed 1 | plot-export | cmp - first
    "${particles[@]}" -i walk.peck --seed 2 | plot-export >second
    run -1 cmp -s first second
}

@test "ten million trials need no more memory" {
    stays_flat "${told[@]}"
    stays_flat kalman --estimate als
    stays_flat "${particles[@]}"
}

@test "the errors of figures 1 and 2" {
    stale=(kalman --volatility 0.2 --stochasticity 1)
    close_to "$(mean_error figure1 1000 'trial <= 500' "${stale[@]}")" 0.358
    close_to "$(mean_error figure1 1000 1 "${stale[@]}")" 0.550
    close_to "$(mean_error figure2 4000 'trial > 10 and trial <= 100' kalman --estimate als)" 0.719
    close_to "$(mean_error figure2 4000 'trial > 900' kalman --estimate als)" 0.592
}

@test "ALS ends at the true variances, which explain each other away" {
    simulate drift --world figure2 --runs 4000 | kalman --by run --estimate als |
        derive --where 'trial == 1000' -o last.peck
    summarize -i last.peck --y volatility_estimate,stochasticity_estimate | plot-export >means.csv
    close_to "$(column volatility_estimate_mean <means.csv)" 1.6
    close_to "$(column stochasticity_estimate_mean <means.csv)" 0.8
    near "$(correlate -i last.peck --x volatility_estimate --y stochasticity_estimate \
        --method pearson --independent | plot-export | column rho)" -0.73 0.022
}

@test "the errors of figure 3, where fifty particles win the last world" {
    for world in a:1.32 b:3.19 c:1.81 d:2.44; do
        close_to "$(mean_error "figure3${world%:*}" 300 1 "${told[@]}")" "${world#*:}"
    done
    for world in a:1.40 b:3.43 d:3.01; do
        error=$(mean_error "figure3${world%:*}" 300 1 "${particles[@]}" --particles 50)
        close_to "$error" "${world#*:}"
    done
    close_to "$(mean_error figure3a 300 1 "${particles[@]}")" 1.45
    close_to "$(mean_error figure3b 300 1 "${particles[@]}")" 3.58
}

# Rare runs that lose the state make these means uncertain. Those for ten are of 30,000 runs.
@test "ten particles lose to Hetlearn where the variances jump" {
    close_to "$(mean_error figure3c 1000 1 "${particles[@]}" --particles 50)" 2.42 15
    for world in c:4.9 d:3.8; do
        error=$(mean_error "figure3${world%:*}" 3000 1 "${particles[@]}")
        close_to "$error" "${world#*:}" 25
        awk -v ours="$error" -v hetlearn="$(mean_error "figure3${world%:*}" 300 1 hetlearn)" \
            'BEGIN { exit !(ours > hetlearn) }'
    done
}

@test "a fit recovers the ratio of the variances and the first uncertainty" {
    check recovery
}

@test "with --estimate a fit scores the same predictions that it adds" {
    for learner in "kalman --estimate als" "${particles[*]}"; do
        read -ra words <<<"$learner"
        simulate drift --runs 2 --trials 80 | "${words[@]}" --by run --v0 0 --fit state -o fit.peck
        squares=$(derive -i fit.peck --where 'run == 2' 'square=(state - prediction)^2' |
            summarize --y square | plot-export | column square_mean)
        near "$(derive -i fit.peck -t fits 'square=sigma^2' | plot-export | column square |
            tail -n 1)" "$squares" 1e-12
    done
}

@test "bad variances and options get one line" {
    printf 'reward,v,s\n1,1,1\n2,-1,\n' >bad.csv
    refuses 1 "'v' is -1 in row 2" 'acquire bad.csv | kalman --volatility v --stochasticity 1'
    refuses 1 "'s' is missing in row 2" 'acquire bad.csv | kalman --volatility 1 --stochasticity s'
    refuses 2 '0 or more' 'kalman --volatility -1 --stochasticity 1 </dev/null'
    refuses 2 'give both' 'kalman --volatility 1 </dev/null'
    refuses 2 'leave out' 'kalman --estimate als --volatility 1 </dev/null'
    refuses 2 'needs --estimate particles' 'kalman --estimate als --particles 5 </dev/null'
}

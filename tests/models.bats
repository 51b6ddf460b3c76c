#!/usr/bin/env bats
# The model language, and the files of models/.
# shellcheck disable=SC2030,SC2031 # each test has a cache of its own

load common

check() {
    "$PYTHON" -m check_models "$1"
}

# Writes t.peck, and m.model, which is not among the kernels that are built with peck.
own_model() {
    simulate bandit --trials 200 -o t.peck
    cat >m.model <<'END'
parameter alpha ~ beta(2, 2)
state q[arm] = 0
choice ~ softmax(4 * q[arm])
q[choice] += alpha * (reward - q[choice])
END
}

fitted() {
    qlearn -i t.peck --model "${1:-m.model}" | plot-export | column "${2:-alpha}"
}

@test "every shipped model has the likelihood of a plain version, and recovers its parameters" {
    check shipped
}

@test "the shipped models take more than two arms" {
    check three_arms
}

@test "expressions have the values that derive gives them" {
    check like_derive
}

@test "a column may index states and parameters, and a state may hold a label" {
    check by_column
}

@test "a user's file gives the folds, stages, priors and running fits of the built-in rule" {
    check own_file
}

@test "without a compiler a model is interpreted, and the shipped ones never call it" {
    own_model
    export XDG_CACHE_HOME=$PWD/cache
    near "$(PECK_CC=no-such-compiler fitted 2>said)" "$(XDG_CACHE_HOME=$PWD/other fitted)" 1e-6
    [ ! -s said ]
    near "$(PECK_CC=false fitted 2>said)" "$(PECK_CC='' fitted)" 0
    [ "$(grep -c 'false could not compile the model' said)" -eq 1 ]
    grep -qw avx2 /proc/cpuinfo || [ "$(uname -m)" != x86_64 ] || skip "nothing is built for this CPU"
    for options in '' '--model one-rate --with forgetting' '--model hetlearn --q0 0.5' \
        '--arms S+,S-,other' "--model $PECK_ROOT/models/kalman.model"; do
        # shellcheck disable=SC2086
        PECK_CC=false qlearn -i t.peck $options -o out.peck 2>said
        [ ! -s said ]
    done
}

@test "the cache is private, is made safely by several at once, and spares the compiler" {
    own_model
    export XDG_CACHE_HOME=$PWD/cache
    umask 0
    fitted >alpha1 &
    first=$!
    fitted >alpha2 &
    fitted >alpha3
    wait "$first" "$!"
    [ "$(cat alpha? | grep -c .) $(sort -u alpha? | wc -l)" = "3 1" ]
    [ -z "$(find cache/peck -perm /077)$(find cache/peck -mindepth 1 ! -name '*.so')" ]
    [ "$(PECK_CC=false fitted 2>&1)" = "$(cat alpha1)" ]

    # What others could have changed is not loaded, so the compiler is asked again.
    chmod g+w cache/peck
    PECK_CC=false fitted 2>&1 | grep 'could not compile'
    chmod g-w cache/peck
    chmod o+w cache/peck/*
    PECK_CC=false fitted 2>&1 | grep 'could not compile'
}

@test "no word of a model reaches its compiled code" {
    own_model
    cat >>m.model <<'END'
`*/ odd_name(); /*` = choice == 'S+' or reward == '"); odd_label("'
END
    cat >spy <<'END'
#!/bin/sh
for word; do case $word in *.c) cat "$word" >>seen.c ;; esac; done
exit 1
END
    chmod +x spy
    XDG_CACHE_HOME=$PWD/cache PECK_CC=$PWD/spy fitted 2>/dev/null
    grep -q peck_kernel seen.c
    [ "$(grep -c 'odd_\|alpha\|S+' seen.c)" -eq 0 ]
}

@test "a model saved on Windows, with comments and a line that runs on, is the same model" {
    own_model
    {
        printf '\xef\xbb\xbf# (a comment, that'"'"'s all\n'
        sed 's/(reward/(  # the error\n\treward/; s/ /\t/' m.model
    } | sed 's/$/\r/' >windows.model
    [ "$(fitted windows.model)" = "$(fitted)" ]
}

@test "a column is one and the same under its own name, and as choice or reward" {
    printf '%s\n' key,paid a,{1,0} b,{1,0} a,{1,1} >t.csv
    acquire t.csv -o t.peck
    options=(-i t.peck --choice key --reward paid --arms 'a,b' --fix stay=2)
    head='parameter stay ~ normal(0, 2)
        state q[arm] = 0'
    score='choice ~ softmax(stay * q[arm])'
    printf '%s\n' "$head" "$score" 'q[choice] += reward - q[choice]' >usual.model
    printf '%s\n' "$head" "$score" 'q[key] += Paid - q[KEY]' >own.model
    for model in usual own; do
        simulate task t.csv "${options[@]:2}" --model $model.model --odds 0.8,0.2 --runs 20 |
            plot-export --columns key,paid >$model.csv
    done
    cmp usual.csv own.csv
    printf '%s\n' "$head" 'q[key] = 1' "$score" >leak.model
    refuses 2 'depend on this very choice' "qlearn ${options[*]} --model leak.model"
}

@test "a set may gather the labels of several columns" {
    printf '%s\n' left,right,choice,reward A,B,L,1 B,C,R,1 C,A,R,0 A,C,L,1 >t.csv
    cat >m.model <<'END'
set stimulus = left, right
state v[stimulus] = 0
choice ~ softmax(if(arm == 'L', v[left], v[right]))
taken = if(choice == 'L', left, right)
v[taken] += 0.5 * (reward - v[taken])
END
    acquire t.csv | qlearn --model m.model | plot-export -t trials >out
    [ "$(column taken <out | xargs), $(column v_A <out | xargs)" = 'A C A A, 0 0.5 0.5 0.25' ]
    near "$(column p_choice <out | tail -1)" 0.43782349911420193 1e-15 # 1 / (1 + exp(0.25))
}

@test "an index that is out of range is missing, and changes nothing" {
    printf '%s\n' choice,n 1,2 1,99999999999 1,-1 1,two 1,3 >t.csv
    printf '%s\n' 'set slot = 1, 2, 3' 'state s[slot] = slot' 'choice ~ bernoulli(0.5)' \
        'seen = s[n]' 's[n] += 10' 'total = sum(s)' >m.model
    acquire t.csv | qlearn --model m.model | plot-export -t trials >out
    [ "$(column seen <out | paste -sd,) $(column total <out | xargs)" = "2,,,,3 16 16 16 16 26" ]
}

@test "a mistake in a model gets its file, line and cause" {
    own_model
    while IFS='|' read -r status line pattern; do
        printf '%s\n' "$(cat m.model)" "$line" >bad.model
        refuses "$status" "^qlearn: bad.model:5: .*$pattern" 'qlearn -i t.peck --model bad.model'
    done <<'END'
2|x = (1 +|expected a value
2|x = 1 2|expected an operator at "2"
2|3 = x|expected a name
2|x == 1|expected a value
1|x = alhpa|nothing above defines alhpa.*run, session
2|x = system('true')|no function system
2|x = previous(choice)|make a column with derive first
2|x = exp(1, 2)|too many arguments for exp
2|x = q[choice, 1]|q has 1 index, not 2
2|x = q['s+']|'s\+' is not among the members of arm \(S\+, S-\)
2|x = choice == 'left'|'left' is not among
2|x = 'S+' * 2|is a label, where a number is needed
2|x = sum(alpha)|no set to run over
2|x += 1|declare it: state x = 0
2|alpha += 1|starts each trial afresh
2|x[choice] = 1|its indices must be sets
2|q[choice] = q[arm]|a value for each arm, where one is needed
2|state q = 1|q is already declared, at bad.model:2
2|state reward = 1|has a meaning already
2|state s[choice] = 0|write arm
2|state s[arm, arm] = 0|set other = arm
2|parameter b|expected ~ and a prior
2|parameter b ~ cauchy(0, 1)|a prior is beta
2|parameter b in 1,0 ~ flat|first end is the lower
2|parameter b in 0,inf ~ beta(2, 2)|does not suit
2|parameter b ~ beta(0.5, 0.5)|shapes of 1 or more
2|parameter b ~ normal(alpha, 1)|numbers and constants
2|derived d = alpha * trial|made of parameters
2|choice ~ softmax(q[arm])|already scored, at bad.model:3
2|parameter b ~ flat|b has no smooth effect on what is scored
2|reward ~ bernoulli(q[choice])|depend on this very reward
2|reward ~ poisson(1)|after ~ comes softmax
2|alpha ~ normal(0, 1)|only a column can be scored
2|reward ~ softmax(alpha)|each member of one set
1|reward ~ normal(trial when trial != 7, 1)|in trial 7 of the table, reward has no probability
1|reward ~ bernoulli(0)|is impossible under the model
END
    refuses 2 "neither a file nor one of .*one-rate" 'qlearn --model two_rate </dev/null'
    echo 'q[choice] += choice / 2' | cat m.model - >bad.model
    refuses 2 "computes with choice, but 'S.' is not a number" 'qlearn -i t.peck --model bad.model'
    refuses 2 'scores nothing' 'qlearn --model /dev/null </dev/null'
    refuses 2 'q0 needs a model' 'qlearn --model m.model --q0 1 </dev/null'
    refuses 2 'unchosen needs a model' 'qlearn --model m.model --unchosen x </dev/null'
    refuses 2 'with needs a model' 'qlearn --model prediction --with side </dev/null'
    refuses 2 'cannot know the labels' 'qlearn --model two-step --running --arms a,b </dev/null'
    refuses 1 "'S.', which is neither 0 nor 1" 'qlearn -i t.peck --model go-nogo'
    refuses 2 'm.model is also an input' 'qlearn -i t.peck --model m.model -o m.model'
}

@test "a model past a limit is refused" {
    head -c 65537 /dev/zero | tr '\0' '#' >m.model
    refuses 2 'up to 65536 bytes' 'qlearn --model m.model </dev/null'
    seq -f 'x%g = 1' 1001 >m.model
    refuses 2 ':1001: .*up to 1000 statements' 'qlearn --model m.model </dev/null'
    seq -f 'parameter p%g ~ flat' 33 >m.model
    refuses 2 ':33: .*up to 32 parameters' 'qlearn --model m.model </dev/null'
    printf 'set %s = %s\n' a "$(seq -s, 200)" b a c a >sets
    cat sets <(echo 'state s[a, b] = 0') >m.model
    refuses 2 'up to 4 indices and 16384 entries' 'qlearn --model m.model </dev/null'
    cat sets <(echo 'x = sum(a * sum(b * sum(c)))') >m.model
    refuses 2 'too large' 'qlearn --model m.model </dev/null'
}

#!/usr/bin/env bats
# Figures and reports. Each check reads the numbers and words back out of what was drawn.

load common

check() {
    "$PYTHON" -m check_figures "$1"
}

# soon COMMAND...: it succeeds within twenty seconds.
soon() {
    for _ in $(seq 400); do
        "$@" 2>/dev/null && return
        sleep 0.05
    done
    return 1
}

@test "lines are in order of x, with their bands, series, panels and breaks" {
    check lines
}

@test "a scatter's fit is NumPy's" {
    check fit
}

@test "a thinned scatter keeps its outlier, and its fit" {
    check cloud
}

@test "bars stand side by side, under their stars" {
    check bars
}

@test "a heat map's cells meet halfway, and hold their values" {
    check heat
}

@test "a map outlines the cells that pass, each cluster on its own" {
    check outlines
}

@test "a time course has a bar over each run of points that pass" {
    check passing
}

@test "an evoked response takes its bands, series and panels from the summary" {
    check evoked
}

@test "single trials are sorted by a column, whose values label them" {
    check trials
}

@test "coupling is drawn as spectra by pair, and as a matrix of pairs" {
    check pairs
}

@test "a comodulogram has phase across, amplitude up, and a panel for each pair" {
    check comodulogram
}

@test "thinning keeps a one-sample spike, and a short range keeps every sample" {
    check spikes
}

@test "traces share a scale, which is labelled" {
    check traces
}

@test "users' text stays text in gnuplot, SVG, PDF, the terminal and HTML" {
    check awkward
}

@test "a report has its parts in order, with captions and commands, and links to nothing" {
    check report
}

@test "files have the size asked for, and the script draws the same figure" {
    simulate bandit | plot-export --y true_rpe --size 127,76.2 -o f.png -o f.pdf -o f.svg -o f.gp
    [ "$(od -An -j16 -N8 -tu4 --endian=big f.png | xargs)" = '1500 900' ]
    pdfinfo f.pdf | grep -q '360 x 216 pts'
    diff <(gnuplot --default-settings f.gp | grep '<path') <(grep '<path' f.svg)
}

@test "a figure with no values still has its legend" {
    printf 'x,first,second\n1,,\n2,,\n' | acquire | plot-export --x x --y first,second -o empty.svg
    grep -q '>second<' empty.svg
}

@test "every kind survives no rows, one row, constants, missing values and extremes" {
    simulate bandit --trials 4 |
        derive 'same=5' 'none=0/0' 'zero=0' 'huge=10^(100*trial)*(-1)^trial' 'tiny=1e-310*trial' \
            'close=1+trial*2e-16' -o odd.peck
    for kind in line 'scatter --fit' 'bar --stars same' 'heat --z same' 'heat --z none' spectrum \
        trace evoked 'trials --z same' 'trials --z none'; do
        for case in 0,same 1,same 4,same 4,none 4,zero 4,huge 4,tiny 4,close; do
            # shellcheck disable=SC2086
            plot-export -i odd.peck --where "trial <= ${case%,*}" --plot $kind --x trial \
                --y "${case#*,}" -o f.svg -o f.txt
        done
    done
}

@test "mistakes are named, with their remedy" {
    simulate bandit --trials 200 -o bird.peck
    refuses 2 'needs --y.*reward' 'plot-export -i bird.peck -o f.svg'
    refuses 1 "no column 'gamma'" 'plot-export -i bird.peck --y gamma'
    refuses 1 'choice.*S[+-]' 'plot-export -i bird.peck --y choice'
    refuses 1 'summarize them' 'plot-export -i bird.peck --plot bar --x choice --y reward'
    refuses 1 'limit of 100' 'plot-export -i bird.peck --y reward --panel trial'
    refuses 2 'one for each' 'plot-export -i bird.peck --y reward,correct --error run'
    refuses 2 'above 0' 'plot-export -i bird.peck --y reward --log y --y-range 0,1'
    refuses 1 'need gnuplot' "PATH=$PECK_BUILD/bin plot-export -i bird.peck --y reward"
    mkdir broken
    printf '#!/bin/sh\necho %%PDF-1.5\n' >broken/gnuplot
    chmod +x broken/gnuplot
    refuses 1 unfinished "PATH=broken:\$PATH plot-export -i bird.peck --y reward -o f.pdf"
    refuses 1 'not part of a report' 'plot-export -o report.html bird.peck'
    plot-export -i bird.peck -o table.html
    refuses 2 'also an input' 'plot-export -o table.html table.html'
}

@test "--live shows the latest rows although the input has then gone quiet" {
    "$PYTHON" - <<'END'
import peck_stream
writer = peck_stream.Writer("trials", live=True)
for part, rows in enumerate([[11, 12], [13, 14], [15, 16]]):
    open(f"part{part}", "wb").write(writer.rows({"y": rows}).data)
    writer.data.clear()
open("end", "wb").write(writer.close())
END
    mkfifo in
    plot-export --live --y y --last 3 -o live.gp <in 3>&- &
    exec 4>in
    for part in 0 1 2; do
        cat "part$part" >&4
        soon grep -q "^$((2 * part + 2)) $((2 * part + 12))$" live.gp
    done
    cat end >&4
    exec 4>&-
    wait $!
    [ "$(grep '^[0-9]' live.gp | xargs)" = '4 14 5 15 6 16' ]
}

@test "--live draws over its last picture in a terminal" {
    script -qec 'stty cols 60 rows 20
        simulate bandit --realtime --speed 10 --trials 1 --channels 2 |
            plot-export -s signal --live --last 2' /dev/null >screen </dev/null
    [ "$(grep -c $'\e\\[H\e\\[J' screen)" -ge 2 ]
    grep -q ch2 screen
}

@test "tests of epochs and mean spectra are drawn without naming their measure" {
    simulate bandit --lfp --trials 12 --channels 2 --rate 250 -o day.peck
    epoch -i day.peck --at outcome_time --window 0,0.2 -o epochs.peck
    bandpower -i day.peck --at outcome_time --window 0,1 --spectrum 5,20 --per-channel |
        summarize -t power --y power --by reward,channel,frequency -o spectra.peck
    contrast -i epochs.peck -t epochs --y amplitude --between reward --independent -o test.peck
    correlate -i epochs.peck -t epochs --y amplitude --x true_rpe --independent -o rho.peck
    # drawn FILE OPTION...: the numbers in the figure.
    drawn() { plot-export -i "$@" --format gp | grep '^-\?[0-9]'; }
    [ "$(drawn test.peck --plot evoked)" = "$(drawn test.peck --plot evoked --y difference)" ]
    [ "$(drawn test.peck --plot heat)" = "$(drawn test.peck --plot heat --z difference)" ]
    [ "$(drawn rho.peck --plot evoked)" = "$(drawn rho.peck --plot evoked --y rho)" ]
    drawn test.peck --plot evoked >points
    drawn rho.peck --plot heat >points
    drawn spectra.peck --plot spectrum >points
    drawn spectra.peck --plot spectrum --y power_mean --panel reward | cmp - points
}

@test "a spectrum of values below zero has a linear axis, and a logarithmic one says what it hides" {
    printf 'frequency,up,both\n1,10,-6\n2,1,3\n' | acquire >t.peck
    for y in up both; do plot-export -i t.peck --plot spectrum --y $y -o $y.gp 2>&1 | diff - /dev/null; done
    grep -q '^set logscale x*y' up.gp
    run ! grep '^set logscale x*y' both.gp
    refuses 0 'leaves out 1 values of 0 or less' 'plot-export -i t.peck --plot spectrum --y both --log y -o a.gp'
}

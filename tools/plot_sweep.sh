#!/usr/bin/env bash
# Draws docs/sweep.svg from docs/sweep.tsv and docs/peer.tsv. Needs gnuplot.
set -euo pipefail
cd "$(dirname "$0")/../docs"

gnuplot <<'PLOT'
set terminal svg size 720,420 font "sans-serif,13" background "white"
set output "sweep.svg"
set datafile separator tab
set logscale xy
set xrange [1e5:1.5e9]
set yrange [3:2000]
set xtics ("100K" 1e5, "1M" 1e6, "10M" 1e7, "100M" 1e8, "1G" 1e9)
set xlabel "exponent"
set ylabel "microseconds per squaring on an H100"
set grid
set key left top reverse Left
plot "peer.tsv" skip 1 with points pointtype 5 linecolor "#c0392b" title "PRPLL, tuned", \
     "sweep.tsv" skip 1 with linespoints pointtype 7 pointsize 0.5 linecolor "#1f5fa8" title "Tyto, not tuned"
PLOT

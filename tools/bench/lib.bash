# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by each topic, which calls "figure" for what it measures. It exits with 1
# if a figure has missed its target, or a command has failed.
set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# The workloads come last: one is called sort.
PATH=$ROOT/build/bin:$ROOT/build/bench:$PATH:$ROOT/build/tests
export LC_ALL=C.UTF-8
TOPIC=$(realpath "$0")
SCRATCH=$(mktemp -d)
missed=0

finish() {
	local status=$?

	rm -rf "$SCRATCH"
	exit $((status || missed))
}
trap finish EXIT
cd "$SCRATCH"

# run_in_guest [OPTION...]: the rest of the topic runs under dstrace-vm.
run_in_guest() {
	[[ ! ${BENCH_GUEST-} ]] || return 0
	dstrace-vm "$@" -- env BENCH_GUEST=1 "$TOPIC"
	exit
}

# measure COMMAND...: "statistic" then tells how much each of the CPU's counts grew.
measure() {
	dstrace-vm-stats >before.json
	"$@" >out 2>err || { cat err >&2 && return 1; }
	dstrace-vm-stats >after.json
}

# statistic KEY...: their sum.
statistic() {
	awk -F '[":, \t]+' -v keys=" $* " '
		index(keys, " " $2 " ") { sum += FILENAME == "after.json" ? $3 : -$3; found = 1 }
		END { printf "%.0f\n", sum; exit !found }' before.json after.json
}

# calculate EXPRESSION: to one decimal.
calculate() {
	awk "BEGIN { printf \"%g\\n\", sprintf(\"%.1f\", $1) }"
}

# ratio DIVIDEND DIVISOR: rounded down, so that rounding meets no least target.
ratio() {
	awk "BEGIN { scale = $1 / $2 < 10 ? 100 : 10; print int($1 / $2 * scale) / scale }"
}

# per_switch RECORDER...: the difference of two runs leaves out starting and stopping.
per_switch() {
	local accesses switches

	measure "$@" -- naps 500
	accesses=$(statistic msr_reads msr_writes) switches=$(<out)
	measure "$@" -- naps 2500
	calculate "($(statistic msr_reads msr_writes) - $accesses) / ($(<out) - $switches)"
}

# figure LABEL VALUE [COMPARISON TARGET]
figure() {
	local verdict=''

	[[ $2 ]]
	if (($# > 2)); then
		verdict="target $3 $4"
		awk "BEGIN { exit !($2 $3 $4) }" || verdict+='  MISSED' missed=1
	fi
	printf '%-62s %8s  %s\n' "$1" "$2" "$verdict"
}

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What a trace that is over ten times as long costs in time.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

need_traces gzip-{pt,bts}-{1,14}

# One run is too short for the clock.
twenty_times() {
	for _ in {1..20}; do "$@"; done
}

# growth COMMAND...: the time for $long over that for $short.
growth() {
	local before after

	before=$(seconds 3 "$@" -i "$short")
	after=$(seconds 3 "$@" -i "$long")
	calculate "$after / $before"
}

for backend in pt bts; do
	short=$TRACES/gzip-$backend-1.data long=$TRACES/gzip-$backend-14.data
	length=$(calculate "$(branches "$long") / $(branches "$short")")
	linear=$(calculate "$length * 1.2")
	figure "$backend: times as many branches" "$length" '>=' 10
	figure '  times as long for show --last 100' \
		"$(growth twenty_times dstrace show --last 100)" '<=' 1.5
	figure '  times as long for show --format raw' "$(growth dstrace show --format raw)" '<=' "$linear"
	figure '  times as long for hist' "$(growth dstrace hist)" '<=' "$linear"
done

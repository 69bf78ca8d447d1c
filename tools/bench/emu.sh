#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What -b emu costs real programs, beside a native run and Valgrind with no tool.
#
# ONLY='gzip xz' chooses among the workloads, "start" and "memory". RUNS is how many times each
# command is timed. QUICK=1 leaves out Valgrind and streaming.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"

export DSTRACE_CACHE=$SCRATCH/cache
FLIGHT=(dstrace run -b emu --)
STREAM=(dstrace record -b emu --)
VALGRIND=(valgrind -q --tool=none --trace-children=yes)
: "${RUNS:=3}"

is_chosen() {
	[[ ! ${ONLY-} || " $ONLY " == *" $1 "* ]]
}

# seconds COMMAND...: the best of $RUNS, by the wall clock. Its output is left in ./out.
seconds() {
	local run start

	for ((run = 0; run < RUNS; run++)); do
		rm -f dstrace.data
		start=$EPOCHREALTIME
		"$@" >out 2>err || { cat err >&2 && return 1; }
		echo "$start $EPOCHREALTIME"
	done | awk 'NR == 1 || $2 - $1 < best { best = $2 - $1 } END { printf "%.6f\n", best }'
}

# workload NAME TARGET COMMAND...
workload() {
	local command=("${@:3}") native flight stream peer branches gaps

	is_chosen "$1" || return 0
	native=$(seconds "${command[@]}")
	mv out native
	flight=$(seconds "${FLIGHT[@]}" "${command[@]}")
	cmp out native
	figure "$1, times its native $(calculate "int($native * 1000)") ms" \
		"$(calculate "$flight / $native")" '<=' "$2"
	[[ ! ${QUICK-} ]] || return 0

	peer=$(seconds "${VALGRIND[@]}" "${command[@]}")
	figure '  under Valgrind' "$(calculate "$peer / $native")"
	stream=$(seconds "${STREAM[@]}" "${command[@]}")
	figure '  streaming, times the flight recorder' "$(calculate "$stream / $flight")" '<=' 1.5
	read -r branches gaps < <(dstrace hist --top 1 --format json | jq -r '"\(.total) \(.gaps)"')
	figure "  bytes a branch, for $(calculate "$branches / 10 ^ 6") million" \
		"$(awk "BEGIN { printf \"%.2f\", $(wc -c <dstrace.data) / $branches }")" '<=' 1
	figure '  gaps' "$gaps" '<=' 0
}

# peak ROUNDS RECORDER...: the MiB of the larger of dstrace and the program.
peak() {
	command time -f %M -o peak "${@:2}" /usr/bin/python3 "$ROOT/tools/bench/workload.py" "$1" 2>err
	rm -f dstrace.data
	calculate "$(<peak) / 1024"
}

# memory LABEL RECORDER...
memory() {
	local short long

	short=$(peak 20 "${@:2}")
	long=$(peak 200 "${@:2}")
	figure "peak MiB of $1, on python3" "$short"
	figure '  times that at ten times the length' "$(calculate "$long / $short")" '<=' 1.1
}

cat /usr/bin/python3 /usr/bin/perl >input
workload gzip 2 gzip -c input
workload xz 2.5 xz -T2 -2 --block-size=1MiB -c input
workload sqlite3 4 sqlite3 :memory: ".read $ROOT/tools/bench/workload.sql"
workload python3 4 /usr/bin/python3 "$ROOT/tools/bench/workload.py" 200
workload node 5 node "$ROOT/tools/bench/workload.js" 150
workload gcc 15 gcc -O2 -c "$ROOT/tests/programs/sort.c" -o object
# shellcheck disable=SC2016 # for the inner shell
workload bash 15 bash -c 'for i in {1..30}; do echo "$i b a" | tr " " "\n" | sort | head -n 1; done'

if is_chosen start; then
	start=$(seconds dstrace run -b emu --format raw -- true)
	figure 'ms to run "true"' "$(calculate "$start * 1000")" '<=' 300
	start=$(seconds "${FLIGHT[@]}" true)
	figure '  and to name its branches' "$(calculate "$start * 1000")" '<=' 300
fi
if is_chosen memory; then
	memory 'the flight recorder' "${FLIGHT[@]}"
	memory streaming "${STREAM[@]}"
fi

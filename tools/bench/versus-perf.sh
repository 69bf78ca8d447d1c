#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Printing and counting branches, against perf on the same files.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

read -ra names <<<"${ONLY:-${SHORT_PT[*]} ${LONG_PT[*]} ${LONG_BTS[*]}}"
need_traces "${names[@]}"

# compare LABEL OUR_SECONDS PERF_SECONDS TARGET
compare() {
	figure "$1, $2 s against $3 s" "$(ratio "$3" "$2")" '>=' "$4"
}

for name in "${names[@]}"; do
	file=$TRACES/$name.data
	figure "$name: million branches" "$(calculate "$(branches "$file") / 1e6")" '>=' 5
	target=50
	[[ $name != *-bts-* ]] || target=20
	ours=$(seconds 5 dstrace show -i "$file" --format raw)
	theirs=$(seconds 1 perf script -i "$file" --itrace=b -F tid,ip,addr)
	compare '  show' "$ours" "$theirs" $target
	# The target of hist is for long traces.
	[[ " ${SHORT_PT[*]} " != *" $name "* ]] || continue
	ours=$(seconds 5 dstrace hist -i "$file" --by function --jobs 1)
	theirs=$(seconds 1 perf report -i "$file" --itrace=b --stdio --sort dso,symbol)
	compare '  hist' "$ours" "$theirs" 20
done

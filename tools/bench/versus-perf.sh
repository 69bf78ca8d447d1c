#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Printing and counting branches, against perf on the same files.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

read -ra names <<<"${ONLY:-${LONG_PT[*]} ${LONG_BTS[*]}}"
need_traces "${names[@]}"

# compare LABEL OUR_SECONDS PERF_SECONDS
compare() {
	figure "$1, $2 s against $3 s" "$(calculate "$3 / $2")" '>=' 20
}

for name in "${names[@]}"; do
	file=$TRACES/$name.data
	ours=$(seconds 3 dstrace show -i "$file" --format raw)
	theirs=$(seconds 1 perf script -i "$file" --itrace=b -F tid,ip,addr)
	compare "$name: show" "$ours" "$theirs"
	ours=$(seconds 3 dstrace hist -i "$file" --by function --jobs 1)
	theirs=$(seconds 1 perf report -i "$file" --itrace=b --stdio --sort dso,symbol)
	compare "$name: hist" "$ours" "$theirs"
done

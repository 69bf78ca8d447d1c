#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# From PT to the counts of edges: against libipt's block decoder, and on two threads.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

names=("${LONG_PT[@]}" python3-real-10)
need_traces "${names[@]}"

# best HOW COLUMN
best() {
	cut -d' ' -f"$2" "times-$1" | least
}

column=1
[[ $CLOCK == wall ]] || column=2
for name in "${names[@]}"; do
	rm -f times-*
	for how in libipt 1 2 1 2 libipt 1 2 1 2 1 2; do
		pt-edges $how "$TRACES/$name.data" >>times-$how
	done
	figure "$name: million branches" "$(calculate "$(best 1 3) / 1e6")" '>=' 20
	figure '  libipt, ms' "$(calculate "$(best libipt $column) * 1000")"
	figure '  one thread, ms' "$(calculate "$(best 1 $column) * 1000")"
	figure '  one thread against libipt' "$(ratio "$(best libipt $column)" "$(best 1 $column)")" '>=' 25
	figure '  two threads against one, by the wall clock' "$(ratio "$(best 1 1)" "$(best 2 1)")" '>=' 1.7
done

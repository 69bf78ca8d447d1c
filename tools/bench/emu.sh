#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The emulated flight recorder, beside a native run and the other ways that need no hardware.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"

FLIGHT=(dstrace run -b emu --format raw --)
STEPPED_BRANCHES=100000
RECORDED_BRANCHES=20000
EMULATED_BRANCHES=200000000

# seconds RUNS COMMAND...: the best of that many, by the wall clock.
seconds() {
	local run start

	for ((run = 0; run < $1; run++)); do
		start=$EPOCHREALTIME
		"${@:2}" >/dev/null 2>err || { cat err >&2 && return 1; }
		echo "$start $EPOCHREALTIME"
	done | awk 'NR == 1 || $2 - $1 < best { best = $2 - $1 } END { printf "%.6f\n", best }'
}

# per_branch BRANCHES COMMAND...: the seconds that each adds to "loops", without the start.
per_branch() {
	local long short

	long=$(seconds 2 "${@:2}" "$ROOT/build/tests/loops" "$1")
	short=$(seconds 2 "${@:2}" "$ROOT/build/tests/loops" 2)
	echo "(($long - $short) / $1)"
}

cat /usr/bin/python3 /usr/bin/perl >input
native=$(seconds 5 gzip -c input)
plain=$(seconds 5 qemu-x86_64 "$(command -v gzip)" -c input)
traced=$(seconds 5 "${FLIGHT[@]}" gzip -c input)
figure 'gzip, times its native time' "$(calculate "$traced / $native")" '<=' 5
figure '  under qemu-user alone' "$(calculate "$plain / $native")"

start=$(seconds 5 "${FLIGHT[@]}" true)
figure 'ms to run "true"' "$(calculate "$start * 1000")" '<=' 300
start=$(seconds 5 dstrace run -b emu -- true)
figure '  and to name its branches' "$(calculate "$start * 1000")" '<=' 300

emulated=$(per_branch $EMULATED_BRANCHES "${FLIGHT[@]}")
stepped=$(per_branch $STEPPED_BRANCHES singlestep --)
recorded=$(per_branch $RECORDED_BRANCHES gdb -nx -batch -ex starti -ex 'record full' \
	-ex 'set record full insn-number-max unlimited' -ex continue --args)
figure 'times the speed of single-stepping' "$(calculate "int($stepped / $emulated)")" '>=' 1000
figure "times the speed of GDB's record full" "$(calculate "int($recorded / $emulated)")" '>=' 1000

for millions in 1 1000; do
	command time -f %M -o peak.$millions "${FLIGHT[@]}" loops $((millions * 1000000)) 2>err
done
figure 'peak MiB, 1 million branches' "$(calculate "$(<peak.1) / 1024")"
figure '  MiB more at 1,000 million' "$(calculate "($(<peak.1000) - $(<peak.1)) / 1024")" '<=' 1

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace gdb on traces of 100 million branches.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

export DSTRACE_CACHE=$SCRATCH/cache
ulimit -c 0

# The server is GDB's parent.
cat >timed.py <<-'END'
	import os, time

	def timed(name, command, times=1):
	    start = time.monotonic()
	    for _ in range(times):
	        gdb.execute(command, to_string=True)
	    print("\nfigure", name, 1000 * (time.monotonic() - start) / times)

	def peak():
	    status = open(f"/proc/{os.getppid()}/status").read().split()
	    print("\nfigure peak", int(status[status.index("VmHWM:") + 1]) / 1024)
END

result() {
	calculate "$(awk -v name="$1" '$1 == "figure" && $2 == name { print $3 }' session)"
}

# measure_session LABEL EARLY-FUNCTION COMMAND...
measure_session() {
	dstrace record -b emu -- "${@:3}" >/dev/null 2>recorded || true
	dstrace gdb -- -nx -batch -x timed.py \
		-ex 'python timed("stepi", "reverse-stepi", 20)' \
		-ex 'python timed("step", "reverse-step", 20)' \
		-ex "break $2" -ex 'python timed("first", "reverse-continue")' -ex 'bt 1' \
		-ex delete -ex 'python timed("far", "reverse-stepi", 20)' \
		-ex 'python timed("again", "continue")' -ex 'python peak()' >session 2>&1
	grep -Eq "^#0 .* $2 " session || { cat session >&2 && return 1; }
	figure "$1, million branches" \
		"$(calculate "$(sed -n 's/.*wrote \([0-9]*\) branches.*/\1/p' recorded) / 1e6")" '>=' 100
	figure '  ms to the prompt, and out again' \
		"$(calculate "1000 * $(seconds 3 dstrace gdb -- -nx -ex quit)")" '<=' 2000
	figure '  ms for a reverse-stepi, at once' "$(result stepi)" '<=' 50
	figure '  ms for a reverse-step' "$(result step)" '<=' 100
	figure '  ms back to a breakpoint near the start, at once' "$(result first)"
	figure '  ms for a reverse-stepi there' "$(result far)" '<=' 50
	figure '  ms forward to the end again' "$(result again)" '<=' 1000
	figure '  peak MiB of dstrace' "$(result peak)" '<' 256
}

gcc -g -o replayed "$ROOT/tests/programs/replayed.c"
measure_session 'A crash after a loop in main' compare ./replayed work 10000000
measure_session python3 Py_RunMain "$PYTHON" -S "$ROOT/tools/bench/workload.py" 38

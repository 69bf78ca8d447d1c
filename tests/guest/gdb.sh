#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The extension, in Debian's GDB. That is slow to start here, so there is one session, and one
# of "dstrace gdb".
# With BTS it is for Sandy Bridge, on which GDB's own recording is refused.

# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tests/replay.bash
. "$ROOT/tests/replay.bash"

# debug <COMMANDS: what is printed after a line "@NAME" goes to the file NAME. The session has
# an ordinary user's limit on locked memory. GDB takes a program of another width only after
# "unset tdesc".
debug() {
	local line options=()

	while read -r line; do
		[[ $line != @* ]] || line="echo \\n$line\\n"
		options+=(-ex "$line")
	done
	prlimit --memlock=$((8 << 20)) setpriv --bounding-set -ipc_lock \
		gdb -nx -batch -iex 'set debug-file-directory /nonexistent' \
		-x "$ROOT/tools/gdb/dstrace-gdb.py" "${options[@]}" >session 2>&1 || true
	! grep -E -B 12 -A 3 'Python Exception|Traceback|warning: dstrace|\[gap' session || fail "trouble in GDB"
	awk '/^@/ { name = substr($0, 2); printf "" >name; next } name && /./ { print >name }' session
}

# expect_stepped FILE STEPS: the output of "history /a" is what single-stepping saw.
expect_stepped() {
	sed -En 's/^Thread ([0-9]+):$/\1/p; s/^ *[0-9]+  (0x[0-9a-f]+) .*-> (0x[0-9a-f]+).*/\1 \2/p' "$1" |
		awk 'NF == 1 { tid = $1; next } { print tid + 1, $0 }' | by-thread >"$1.branches"
	expect_same_file "$1.branches" "$2"
}

line_in() {
	grep -n -m 1 -F "$2" "$ROOT/$1" | cut -d: -f1
}

test_session() {
	local jump

	singlestep -o stepped -- threads 40 6
	by-thread <stepped >threads.steps
	start_paced stages

	debug <<-END
		@refusals
		dstrace history
		dstrace stop
		dstrace start sideways
		dstrace calls -1
		dstrace start 4000000000
		@btrace
		file $PROGRAMS/wildjump
		starti
		record btrace bts
		record stop
		kill
		@setup
		python call = Path = struct = gdb_has = None
		dstrace start $BACKEND
		@twice
		dstrace start
		@stepping
		break wander
		run
		stepi 25
		dstrace history
		delete
		continue
		@whole
		dstrace history /a 100000
		@run
		run 100000
		@wrapped
		dstrace calls
		kill
		unset tdesc filename
		file $PROGRAMS/wildjump32
		set args
		run
		@narrow
		dstrace history /a 100000
		@crash
		kill
		unset tdesc filename
		file $ROOT/build/examples/crash
		run
		@smashed
		dstrace history 2
		@stack
		dstrace calls 1
		@run
		file $PROGRAMS/threads
		run 40 6
		@threads
		dstrace history /a 100000
		@run
		file $PROGRAMS/debugged
		break arrive
		run $PROGRAMS/wildjump
		@worker
		dstrace calls 3
		continue
		@signal
		dstrace history 2
		delete
		catch exec
		continue
		@exec
		dstrace history 1
		@stop
		dstrace stop
		show displaced-stepping
		continue
		@stopped
		dstrace history 1
		@attach
		kill
		file $PROGRAMS/stages
		attach $task
		dstrace start $BACKEND 500
		shell echo >pace
		stepi 40
		@attached
		dstrace history 1
		detach
		@detached
		dstrace history 1
		shell ls -l /proc/\$PPID/fd
		@fork
		delete
		set follow-fork-mode child
		set args
		file $PROGRAMS/forkexec
		run
		@child
		dstrace history 1
	END

	expect_match refusals '^dstrace: nothing has been recorded'
	expect_match refusals '^dstrace: not tracing'
	expect_equal "$(grep -c '^Usage: dstrace' refusals)" 2
	expect_match refusals '^dstrace: a flight recorder can keep at most'
	expect_match twice '^dstrace: already tracing'

	[[ $BACKEND != bts ]] || expect_match btrace 'BTS support has been disabled for the target cpu'

	# Breakpoints, steps and an earlier look change nothing.
	expect_stepped whole "$STEPS/wildjump"
	expect_no_match whole kernel
	expect_stepped narrow "$STEPS/wildjump32"
	expect_match wrapped "^ +wander from run.*:$(line_in tests/programs/wildjump.c 'wander(')$"

	jump=$(line_in examples/crash.c 'jmp *')
	expect_match crash '^0x0000414141414141 in \?\? \(\)'
	expect_match smashed "^ +1  leave\+[0-9]+ at crash.c:$jump +-> 0x414141414141$"
	expect_match smashed "^$jump\s.*jmp \*"
	expect_equal "$(awk '$1 == "*" { print $2 }' stack | tail -n 4 | xargs)" \
		'main serve leave 0x414141414141'

	expect_equal "$(grep -c '^Thread' threads)" 41
	expect_stepped threads threads.steps

	expect_match worker '^ +leaf \(3 times\) from worker\+[0-9]+ at debugged.c'
	expect_match worker '^\* +arrive from worker'
	expect_match signal '^ +2  \[kernel\] +-> on_signal at debugged.c'
	expect_match exec '^ +1 .* in libc.so.6, no longer loaded$'

	expect_match stop 'step over breakpoints is auto'
	expect_match stop SIGSEGV
	expect_same_file stopped exec

	expect_match attached '^ +1  .* at (stages.c|bare.h):[0-9]+ +-> '
	expect_match detached "^Thread $task:"
	expect_match detached ' 2 -> '
	expect_no_match detached /dev/dstrace

	expect_match child "^Thread $(sed -n 's/.* fork to child process \([0-9]*\).*/\1/p' fork | tail -n 1):$"
	expect_match child '^ +1  .* -> '
}

test_recording() {
	expect_status 139 "${RECORD[@]}" -- "$REPLAYED-O0" surprises
	expect_tour dstrace.data
}

run_tests "$@"

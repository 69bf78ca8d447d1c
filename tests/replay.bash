# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the test files
#
# What the tests of "dstrace gdb" share, on the host and in the guest.

REPLAYED=$PROGRAMS/replayed
# libc's debug file would take most of the time.
GDB_OPTIONS=(-nx -iex 'set debug-file-directory /nonexistent' -iex 'set width 0')
ulimit -Sc 0

# line_of TEXT: its number in replayed.c.
line_of() {
	grep -n -m 1 -F "$1" "$ROOT/tests/programs/replayed.c" | cut -d: -f1
}

# cut_session: what ./session has after a line "@NAME" goes to the file NAME.
cut_session() {
	! grep -E -B 8 -A 3 'Python Exception|Traceback|internal-error' session || fail "trouble in GDB"
	sed 's/(gdb) //g' session |
		awk '/^@/ { name = substr($0, 2); printf "" >name; next } name && /./ { print >name }'
}

# replay [OPTION...] <COMMANDS: with those "@NAME" lines.
replay() {
	sed 's/^@.*/echo \\n&\\n/' | dstrace gdb "$@" -- "${GDB_OPTIONS[@]}" >session 2>&1 ||
		fail "dstrace gdb failed: $(tail session)"
	cut_session
}

# functions FILE: the names in a backtrace.
functions() {
	sed -En 's/^#[0-9]+ +(0x[0-9a-f]+ in )?([^ ]+) .*/\2/p' "$1" | xargs
}

# expect_tour RECORDING: of a run of "replayed surprises".
expect_tour() {
	replay -i "$1" <<-END
		@end
		bt
		list
		@handler
		break handler
		reverse-continue
		bt
		print counter
		@library
		delete
		break compare
		reverse-continue
		bt
		@call
		delete
		break replayed.c:$(line_of 'if (n < 2)')
		reverse-continue
		delete
		up
		reverse-finish
		bt
		@landed
		break give_up
		continue
		advance $(line_of '/* landed */')
		next
		bt
		@again
		continue
	END
	expect_equal "$(functions end)" 'crash main'
	expect_match end "^#0 .*replayed.c:$(line_of '/* fault */')$"
	expect_match end '^[0-9]+\s+counter = 1234;'
	expect_match handler '^#0  handler \(signal=<unavailable>\)'
	expect_match handler '<signal handler called>'
	expect_match handler "^#. .* surprises .*:$(line_of '/* raise */')$"
	expect_match handler '^[$]1 = <unavailable>$'
	[[ $(functions library) == compare\ *qsort*\ tour\ main ]] || fail "$(<library)"
	expect_equal "$(functions <(tail -n 3 call))" 'factorial tour main'
	expect_equal "$(functions landed)" 'surprises main'
	expect_match again '^No more reverse-execution history|^Reached end of recorded history'
	expect_match again '\*nowhere = local'
}

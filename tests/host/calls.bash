# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of call stacks share. They record real programs with the emulated backend.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# shellcheck disable=SC2034 # for the test files
JOURNEY=$PROGRAMS/journey

# record_crash COMMAND...
record_crash() {
	needs_emulation
	expect_status 139 dstrace record -b emu "$@"
}

# stack: the functions of the last stack, innermost first, down to main.
stack() {
	dstrace show --stack --format json |
		jq -r '[.items[] | select(.type == "stack")][-1].frames[].at.function' | sed -n '1,/^main$/p' | xargs -d '\n'
}

# paths [SHOW_OPTION...]: a line "outer;inner HOW_ENTERED HOW_LEFT" for each call, as it ends.
paths() {
	dstrace show --calls --format json "$@" |
		jq -r '.items[] | select(.depth) | [.type, .depth, .at.function // "?", .by] | @tsv' |
		awk -F '\t' '$1 == "enter" { path[$2] = ($2 ? path[$2 - 1] ";" : "") $3; how[$2] = $4 }
			$1 == "leave" { print path[$2], how[$2], $4 }'
}

# expect_line FILE TEXT
expect_line() {
	grep -Fxq -- "$2" "$1" || fail "$1 lacks the line '$2': $(tail -n 40 "$1")"
}

# gdb_prints STATEMENT: runs it in GDB, with the extension's "path" of the first thread of ./dstrace.data.
# GDB knows no program, so it names each place through the library.
gdb_prints() {
	cat >print.py <<-END
		import ctypes
		from dstrace_gdb.library import SymbolsOptions, library, opened, sized
		from dstrace_gdb.path import Path
		with opened("trace", b"dstrace.data") as trace, opened("symbols", trace, sized(SymbolsOptions)) as names:
		    path = Path(trace, names, library().dstrace_trace_thread(trace, ctypes.c_size_t(0)))
		    $1
	END
	gdb -q -batch -nx -x "$ROOT/tools/gdb/dstrace-gdb.py" -x print.py
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of hangs share, on the host and in a guest. They trace tests/programs/stuck.c.

# await_line FILE PATTERN
await_line() {
	until grep -Eqs -- "$2" "$1"; do
		kill -0 "$job" || fail "it ended early: $(cat err)"
		sleep 0.05
	done
}

# start_stuck COMMAND...: as a job with a process group of its own, which takes SIGINT.
# Sets $job, and the ids $stuck, $forth and $back.
start_stuck() {
	rm -f ready
	set -m
	"$@" 2>err </dev/null &
	job=$!
	set +m
	trap 'kill -KILL -- "-$job" 2>/dev/null || true' EXIT
	await_line ready '^[0-9]+ [0-9]+ [0-9]+$'
	read -r stuck forth back <ready
}

# expect_end STATUS
expect_end() {
	local status=0

	wait "$job" || status=$?
	expect_equal "$status" "$1"
}

# stuck_line COMMENT
stuck_line() {
	echo "stuck.c:$(grep -n "$1 \*/" "$ROOT/tests/programs/stuck.c" | cut -d : -f 1)"
}

# expect_hang_report FILE
expect_hang_report() {
	expect_match "$1" "^thread $stuck \(stuck\): blocked in futex"
	expect_match "$1" "^  #[0-9]+ +forth +$(stuck_line 'forth waits')"
	expect_match "$1" "^threads [0-9]+, [0-9]+, [0-9]+ \(stuck\) .*: blocked in read on descriptor [0-9]+$"
	expect_equal "$(grep -cE '^  #[0-9]+ +reader ' "$1")" 1
	expect_match "$1" '^  #[0-9]+ +spinner '
	expect_match "$1" '^deadlock:$'
	expect_match "$1" "^  thread $forth at $(stuck_line 'forth waits') waits for mutex right, held by thread $back$"
	expect_match "$1" "^  thread $back at $(stuck_line 'back waits') waits for mutex left, held by thread $forth$"
}

# expect_loop FILE
expect_loop() {
	local first last

	first=$(stuck_line 'loop begins')
	last=$(stuck_line 'loop ends')
	expect_match "$1" ": spinning in a loop of spinner at $first-${last#*:}$"
}

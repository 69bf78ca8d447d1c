#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder: dstrace run, and record --last.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# expect_flight PROGRAM STATUS COUNT
expect_flight() {
	expect_status "$2" "${RUN[@]}" --format raw --last "$3" -- "$1"
	expect_equal "$(wc -l <err)" "$3"
	by-thread <err >branches
	has_lines branches $(($3 / 2)) || fail "too few branches: $(<err)"
	expect_last_steps "$1" $(($(wc -l <branches) - 1))
}

test_last_branches() {
	expect_flight loops 0 100
}

test_sigsegv() {
	expect_flight wildjump 139 50
}

test_sigkill() {
	expect_flight sigkill 137 50
}

test_one_branch() {
	expect_status 0 "${RUN[@]}" --last 20 -- onebranch
	expect_match err '_start +onebranch.* -> _start\+0x4 '
}

test_call_through_null() {
	expect_status 139 "${RUN[@]}" -- nullcall
	tail -n 2 err >end
	expect_match end 'run +nullcall\.c:10 .*-> \?\? 0x0]$'
	expect_match end 'killed by SIGSEGV at 0x0, where no code is mapped'
}

test_smashed_pointer() {
	expect_status 139 "${RUN[@]}" -- "$ROOT/build/examples/crash"
	expect_match err 'leave +crash\.c:[0-9]+ .*-> \?\? 0x41414141(4141)?]$'
	expect_status 139 "${RUN[@]}" --last 20 -o kept -- "$ROOT/build/examples/crash"
	expect_match err 'leave\+0x.* crash\.c:[0-9]+ +-> \?\? 0x41414141(4141)?$'
	expect_match err '^  #3 +main +crash\.c:'
	# Where a trace has times, a listing's first line has one.
	dstrace show -i kept --last 7 | tail -n 6 >shown
	tail -n 7 err | head -n -1 >printed
	expect_same_file printed shown
}

test_json() {
	expect_status 139 "${RUN[@]}" --format json -- wildjump
	expect_equal "$(jq -r '.items[-1] | .from.function + " " + .to.address' err)" "run $NOWHERE"
}

test_stack_after_signals_and_longjmp() {
	expect_status 139 "${RUN[@]}" -- journey signal-longjmp
	expect_equal "$(awk '$1 ~ /^#[0-3]$/ { print $2 }' err | xargs)" 'poke arrive travel main'
	expect_status 139 "${RUN[@]}" -- journey loop
	expect_match err '^×1,205$'
}

test_record_keeps_the_last() {
	expect_status 0 "${RECORD[@]}" --last 1000 -- migrate
	read_trace
	expect_last_steps migrate 1000
	! has_lines branches 10000 || fail "nothing was overwritten"
}

test_record_keeps_the_last_of_each_thread() {
	expect_status 0 "${RECORD[@]}" --last 300 -- threads
	read_trace
	for file in branches "$STEPS/threads"; do
		{ cat "$file" && echo thread; } | tail -n +2 | grep -B 300 --no-group-separator thread |
			paste -sd ' ' | sed 's/thread */\n/g' | sort >"${file##*/}.ends"
	done
	expect_same_file branches.ends threads.ends
}

# The program runs on, but every thread's trace ends.
test_stop_on_a_function() {
	expect_status 0 "${RUN[@]}" --stop-on fibonacci -o kept -- calls
	expect_match err 'reached a stop'
	dstrace show -i kept >shown
	expect_calls fibonacci 1 <shown
	grep -- '->' shown | tail -n 1 >last
	expect_match last '-> fibonacci '
}

run_tests "$@"

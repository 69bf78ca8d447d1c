# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cases for moments that hold on every backend and source. The caller sets BACKEND. What a
# moment says is compared with what the program has printed of itself.

MISHAPS=$PROGRAMS/mishaps
MARK=0x5eedf00d
ulimit -c 0

# told NAME: what the program printed.
told() {
	sed -n "s/^$1=//p" told
}

# list [NAME]: the moments go to ./moments, with the word of the stack at that told address.
list() {
	"$PROGRAMS/list-moments" dstrace.data "$(told "${1:-main_mark}")" >moments
}

# suffer STATUS MISHAP [OPTION...]
suffer() {
	expect_status "$1" dstrace record -b "$BACKEND" "${@:3}" -- "$MISHAPS" "$2"
	mv out told
	list
}

# expect_moment NAME=REGEX...: one moment has all of these.
expect_moment() {
	local line field

	while read -r line; do
		for field; do
			[[ " $line " =~ \ $field\  ]] || continue 2
		done
		return 0
	done <moments
	fail "no moment has $*: $(tail -n 20 moments)"
}

# expect_bad_store MISHAP SIGNAL MEMORY
expect_bad_store() {
	suffer $((128 + $2)) "$1" --last 100
	expect_moment kind=fatal "signal=$2" "memory=$3" "address=$(told address)" "ip=$(told ip)" \
		bx=0x1234 came=store goes=- "word=$MARK"
}

test_fatal() {
	expect_bad_store null 11 null
	expect_moment kind=exit status=0xb
	expect_equal "$(wc -l <moments)" 2
	list environment
	expect_no_match moments word=
}

test_what_lies_there() {
	expect_bad_store unmapped 11 unmapped
	expect_bad_store no_access 11 no-access
	expect_bad_store read_only 11 read-only
	expect_bad_store past_file_end 7 past-file-end
	suffer 139 not_executable --last 100
	expect_moment kind=fatal memory=not-executable "address=$(told address)" "ip=$(told ip)"
	[[ $HOSTTYPE != x86_64 ]] || expect_bad_store not_canonical 11 not-canonical
}

test_overflow() {
	ulimit -s 2048
	suffer 139 overflow --last 100
	expect_moment kind=fatal in=recurse memory=guard "word=$MARK"
	suffer 139 thread_overflow
	list mark
	expect_moment kind=fatal in=recurse memory=guard "word=$MARK"
}

# The handler runs on an alternate stack, and aborts.
expect_handled() {
	expect_moment kind=fault signal=11 faults=1 "memory=$1" goes=give_up "word=$MARK" \
		"address=$(told address)" "ip=$(told ip)" "sp=$(told sp)" "bp=$(told bp)"
	expect_moment kind=fatal signal=6 code=-6 goes=- "word=$MARK"
}

test_handler() {
	ulimit -s 1024
	suffer 134 handled
	expect_handled null
	expect_moment kind=fault came=store
	suffer 134 handled_overflow -z
	expect_handled guard
}

test_32_bit() {
	MISHAPS=$PROGRAMS/mishaps32 suffer 134 handled
	expect_handled null
	expect_moment kind=fault bits=32 mask=0x3ff bx=0x1234
}

test_many_faults() {
	local last

	export FAULTS=${FAULTS:-300}
	for last in '--last 100' ''; do
		# shellcheck disable=SC2086 # an option and its value, or nothing
		suffer 0 many_faults $last
		expect_moment "faults=$FAULTS" "address=$(printf %#x "$FAULTS")" came=store goes=recover \
			"word=$MARK"
		expect_equal "$(grep -c word= moments)" 4
	done
	expect_equal "$(grep -c 'kind=fault came=store goes=recover' moments)" 260
}

test_exits() {
	suffer 7 family --last 10
	expect_equal "$(sed -n 's/.*kind=exit status=//p' moments | xargs)" '0x700 0x300 0xb 0'
}

test_signal_from_another_process() {
	suffer 134 aborted --last 10
	expect_moment kind=fatal signal=6 code=0 "word=$MARK"
}

test_stop() {
	suffer 139 null --stop-on store
	expect_equal "$(grep -c kind=stop moments)" 1
	[[ $BACKEND != emu ]] || expect_moment kind=stop in=store came=store "word=$MARK"
}

# waiter_for NAME: the thread that is blocked on that mutex.
waiter_for() {
	sed -n "s/^tid=\([0-9]*\) .* argument=$(told "$1") .*/\1/p" moments
}

# expect_stuck THREADS
expect_stuck() {
	list
	expect_equal "$(grep -c kind=look moments)" "$1"
	expect_moment kind=look "argument=$(told poller)" owner=0 "word=$MARK"
	expect_moment "argument=$(told first)" "owner=$(waiter_for second)" 'stack=[1-9][0-9]+'
	expect_moment "argument=$(told second)" "owner=$(waiter_for first)"
	rm -f ready looked
}

test_look() {
	"$PROGRAMS/look" "$BACKEND" 0 "$MISHAPS" stuck >told
	expect_stuck 4
	SPIN=1 "$PROGRAMS/look" "$BACKEND" 100 "$MISHAPS" stuck >told
	expect_stuck 5
	expect_moment kind=look in=spin 'stack=[1-9][0-9]+'
}

test_look_before_a_signal_ends_it() {
	TERMINATE=1 SPIN=1 suffer 143 stuck --last 10
	expect_stuck 5
	expect_moment kind=look signal=15 in=spin
	expect_moment kind=exit status=0xf
	HANDLER=1 suffer 2 stuck --last 10
	expect_moment kind=look signal=2 "argument=$(told poller)" "word=$MARK"
}

test_look_at_a_process_that_is_stuck() {
	"$MISHAPS" stuck >told &
	# shellcheck disable=SC2064 # this process
	trap "kill -KILL $! 2>/dev/null || true" EXIT
	until [[ -e ready ]]; do
		kill -0 $!
		sleep 0.1
	done
	[[ $BACKEND != emu ]] || "$PROGRAMS/confined" attach | grep -q 'in its loop: 1' ||
		skip "ptrace is denied here"
	[[ $EUID == 0 ]] || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope ||
		skip "Yama forbids attaching"
	"$PROGRAMS/look" "$BACKEND" 100 -p $!
	wait $!
	expect_stuck 4
}

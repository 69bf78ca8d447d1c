#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# -p under the emulated backend. ATTACHES=1000 makes the cases that repeat do so that often.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

: "${ATTACHES:=6}"

end_all() {
	# shellcheck disable=SC2046 # a list of ids
	kill -KILL $(jobs -p) "${child-}" 2>/dev/null || true
}

# start COMMAND...: an attachee. Sets $target.
start() {
	needs_emulation
	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope ||
		skip "kernel.yama.ptrace_scope forbids attaching"
	trap end_all EXIT
	rm -f questions answers
	mkfifo questions answers
	"$@" <questions >answers &
	target=$!
	exec {questions}>questions {answers}<answers
	hear ready
}

hear() {
	read -r -t 120 -u "$answers" heard || {
		kill -KILL "$target" || true
		wait "$target" || fail "the program hangs, or has ended with status $?"
	}
	# shellcheck disable=SC2053 # a pattern
	[[ $heard == $1 ]] || fail "the program says: $heard"
}

ask() {
	# If it has died, its last words tell more than a SIGPIPE.
	(echo "${1-}" >&"$questions") || true
	hear "${2-ok}"
}

# attach [OPTION...]: sets $recorder.
attach() {
	local line

	[[ -p messages ]] || mkfifo messages
	dstrace record -b emu -p "$target" "$@" 2>messages &
	recorder=$!
	exec {messages}<messages
	read -r -u "$messages" line
	[[ $line == *'recording; press'* ]] || fail "$line"
}

detach() {
	kill -TERM "$recorder"
	await_recorder
}

await_recorder() {
	cat <&"$messages" >err
	exec {messages}<&-
	wait "$recorder" || fail "dstrace failed: $(cat err)"
}

# What a translator would leave behind in a process, through one of its threads.
state_of() {
	awk '$2 ~ /x/ || /dstrace/ || $1 ~ /^7e[89a]/' "/proc/$1/maps"
	grep -E '^(SigCgt|SigIgn|TracerPid)' "/proc/$1/status"
	ls "/proc/$1/fd"
}

expect_as_before() {
	state_of "${1-$target}" >after || hear "no complaint"
	expect_same_file after before
}

# The calls of answer() in the recording, which is one for each question.
expect_answers() {
	dstrace show --format json >trace
	expect_equal "$(jq '[.items[] | select(.to.function == "answer" and .from.function == "serve")] |
		length' trace)" "$1"
	expect_equal "$(jq '[.items[] | select(.type == "gap")] | length' trace)" 0
}

# all_sleep: each thread waits in a system call.
all_sleep() {
	! grep -q '^State:.[^SZ]' "/proc/$target"/task/*/status
}

# It checks how much of its sleep is left, which the kernel tells only from inside the call.
wake_sleeper() {
	wait_until all_sleep
	ask wake
}

start_busy() {
	start "$PROGRAMS/attachee" busy
	ask
	state_of "$target" >before
}

test_is_the_default_with_no_hardware() {
	[[ ! -e /dev/dstrace ]] || skip "the module is loaded"
	! compgen -G '/sys/bus/event_source/devices/intel_*' >/dev/null || skip "there is hardware"
	start sh -c 'echo ready; read -r _'
	mkfifo messages
	dstrace record -p "$target" 2>messages &
	recorder=$!
	exec {messages}<messages
	read -r -u "$messages" heard
	[[ $heard == 'dstrace: emulating, because '* ]] || fail "$heard"
	read -r -u "$messages" heard
	echo >&"$questions"
	wait "$recorder"
	expect_equal "$(dstrace show --last 1 | head -n 1)" '(emulated)'
}

test_records_only_while_attached() {
	start "$PROGRAMS/attachee"
	ask
	cat "/proc/$target/maps" >maps
	state_of "$target" >before
	attach
	ask
	ask
	detach
	expect_as_before
	expect_same_file <(cat "/proc/$target/maps") maps
	ask
	expect_answers 2
}

test_again_and_again_under_load() {
	start_busy
	for ((round = 0; round < ATTACHES; round++)); do
		attach --last 100
		((round % 2)) || ask
		detach
		expect_no_match err untraced
		expect_as_before
	done
	ask
}

# The program runs on, and the next recorder clears away what is left.
test_recorder_is_killed() {
	start_busy
	for ((round = 0; round < ATTACHES; round++)); do
		attach --last 100
		kill -KILL "$recorder"
		wait "$recorder" || true
		exec {messages}<&-
		ask
	done
	attach --last 100
	detach
	expect_as_before
}

# Until it gets through both attaching and detaching. DIE_WITH=working takes minutes.
test_recorder_dies_between_any_two_steps() {
	local status=137 step=0

	start "$PROGRAMS/attachee" "${DIE_WITH-sleeper}"
	[[ -v DIE_WITH ]] || wait_until all_sleep
	ask mark
	state_of "$target" >before
	mkfifo messages
	while ((status == 137)); do
		step=$((step + 1))
		DIE_AT=$step LD_PRELOAD=$PROGRAMS/die-at-ptrace.so \
			ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 \
			dstrace record -b emu --last 100 -p "$target" 2>messages &
		recorder=$! status=0
		{
			! read -r || kill -TERM "$recorder"
			cat
		} <messages >err
		wait "$recorder" 2>/dev/null || status=$?
		ask
		# Or the next would begin with clearing away.
		attach --last 100
		detach
	done
	expect_equal "$status" 0
	((step > 30))
	expect_as_before
	[[ -v DIE_WITH ]] || wake_sleeper
}

test_sleep_keeps_its_deadline() {
	start "$PROGRAMS/attachee" sleeper
	wait_until all_sleep
	ask mark
	for _ in 1 2 3; do
		attach
		ask
		detach
	done
	attach
	kill -KILL "$recorder"
	wait "$recorder" || true
	ask
	wake_sleeper
}

test_stopped_process_stays_stopped() {
	start "$PROGRAMS/attachee" sleeper
	wait_until all_sleep
	ask mark
	state_of "$target" >before
	kill -STOP "$target"
	wait_until is_stopped
	attach
	detach
	wait_until is_stopped
	expect_as_before

	attach
	kill -CONT "$target"
	ask
	kill -STOP "$target"
	wait_until is_stopped
	detach
	wait_until is_stopped
	expect_as_before
	kill -CONT "$target"
	wake_sleeper
	expect_answers 1
}

is_stopped() {
	! grep -q '^State:.[^T]' "/proc/$target"/task/*/status
}

test_signal_during_the_attach_still_interrupts() {
	start "$PROGRAMS/attachee" reader
	wait_until all_sleep
	kill -STOP "$target"
	wait_until is_stopped
	attach
	kill -USR1 "$target"
	kill -CONT "$target"
	ask join
	detach
}

test_many_threads() {
	start "$PROGRAMS/attachee" crowd
	state_of "$target" >before
	attach --last 100
	ask
	detach
	expect_match err ' of 301 threads'
	expect_as_before
	ask
}

test_exec_while_attached() {
	start "$PROGRAMS/attachee"
	attach
	ask exec ready
	ask
	detach
	expect_no_match "/proc/$target/maps" 'dstrace-emu|rwx'
	ask
	expect_answers 2
}

test_first_thread_has_ended() {
	local tid

	start "$PROGRAMS/attachee" headless
	wait_until grep -q '^State:.Z' "/proc/$target/status"
	tid=$(find "/proc/$target/task" -mindepth 1 -maxdepth 1 ! -name "$target" -printf %f)
	state_of "$tid" >before
	attach
	ask
	detach
	expect_as_before "$tid"
	ask
	expect_answers 1
}

test_child_is_left_clean_too() {
	start "$PROGRAMS/attachee"
	state_of "$target" >before
	attach
	ask fork '[0-9]*'
	child=$heard
	detach
	expect_as_before
	expect_as_before "$child"
}

test_process_ends_while_attached() {
	start "$PROGRAMS/attachee"
	attach
	echo exit >&"$questions"
	wait "$target"
	await_recorder
}

test_stop_on() {
	start "$PROGRAMS/attachee"
	state_of "$target" >before
	attach --stop-on answer
	ask
	await_recorder
	expect_match err 'reached a stop'
	expect_as_before
	ask
}

test_another_user_in_other_namespaces() {
	unshare --pid --fork --mount-proc true 2>/dev/null || skip "cannot make namespaces"
	((EUID == 0)) || skip "needs root"
	chmod 755 .
	cp "$PROGRAMS/attachee" .
	start unshare --pid --kill-child --mount-proc \
		setpriv --reuid 65534 --regid 65534 --clear-groups --pdeathsig keep ./attachee
	target=$(pgrep -P "$target")
	state_of "$target" >before
	attach
	ask
	detach
	expect_as_before
	ask
	expect_answers 1
}

# expect_refusal REGEX
expect_refusal() {
	state_of "$target" >before
	expect_status 1 dstrace record -b emu -p "$target"
	expect_match err "$1"
	expect_as_before
	ask
}

test_refuses_what_it_would_harm() {
	start "$PROGRAMS/attachee" gs
	expect_refusal 'it uses GS'
	start "$PROGRAMS/attachee" strict-filter
	expect_refusal 'seccomp may forbid it sigaltstack\(\)|has a seccomp filter'
	start "$PROGRAMS/attachee32"
	expect_refusal 'cannot join a 32-bit process'
	start "$PROGRAMS/attachee" debugged
	expect_refusal 'is debugging it'
	start prlimit --as=200000000 "$PROGRAMS/attachee"
	expect_refusal 'raise its limit'
	start "$PROGRAMS/attachee"
	attach -o first.data
	expect_refusal 'another dstrace is emulating it'
	detach
}

test_filter_that_does_no_harm() {
	((EUID == 0)) || skip "needs root"
	grep -q '^Seccomp:.0' /proc/self/status || skip "a process with a filter may not read any"
	start "$PROGRAMS/attachee" mild-filter
	attach
	ask
	detach
	ask
	expect_answers 1
}

run_tests "$@"

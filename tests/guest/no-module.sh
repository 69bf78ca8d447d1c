#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Tracing with the kernel's own drivers. After this file, or under --no-module, the cases of the
# others show that the branches are those of single-stepping.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

[[ ! -e /dev/dstrace ]] || rmmod dstrace

SYSCTL=/proc/sys/kernel
USER=(setpriv --reuid 4000 --regid 4000 --clear-groups)
# What the driver needs.
PARANOID=$([[ $BACKEND == pt ]] && echo 2 || echo 1)

# become_user PARANOID. The checkout may be closed to other users.
become_user() {
	echo "$1" >$SYSCTL/perf_event_paranoid
	chmod 777 .
	cp "$ROOT/build/bin/dstrace" "$PROGRAMS"/{crowd,forkexec,calls} .
	PATH=$PWD:$PATH
	RECORD=("${USER[@]}" "${RECORD[@]}")
}

follower_of() {
	awk '$1 == "TracerPid:" { print $2 }' "/proc/$1/status"
}

is_let_go() {
	(($(follower_of "$1") == 0))
}

test_auto_says_what_it_took() {
	expect_status 0 dstrace record -- calls
	expect_match err "^dstrace: using the kernel's own $BACKEND driver, .*not loaded; it would add"
	expect_steps calls
	expect_status 0 dstrace info --format json
	expect_match out "\"perf_event\".*\"$BACKEND\": \{\"available\": true"
	expect_refusal 125 'module is not loaded' "${RUN[@]}" --kernel -- true
}

test_refusal_names_paranoid() {
	become_user $((PARANOID + 1))
	expect_refusal 125 "perf_event_paranoid is $((PARANOID + 1)), and $PARANOID would do" \
		"${RECORD[@]}" -- calls
	"${USER[@]}" dstrace run -- calls 2>err || true
	expect_match err "perf_event_paranoid=$PARANOID"
	echo "$PARANOID" >$SYSCTL/perf_event_paranoid
	expect_exact forkexec
}

test_refusal_names_mlock() {
	local before enough

	become_user "$PARANOID"
	RECORD=(prlimit --memlock=0 "${RECORD[@]}")
	before=$(<$SYSCTL/perf_event_mlock_kb)
	expect_status 125 "${RECORD[@]}" --buffer 4M -- calls
	enough=$(sed -n "s/.*perf_event_mlock_kb is $before, and \([0-9]*\) would do.*/\1/p" err)
	echo "$enough" >$SYSCTL/perf_event_mlock_kb
	"${RECORD[@]}" --buffer 4M -- calls 2>err || true
	echo "$before" >$SYSCTL/perf_event_mlock_kb
	expect_steps calls

	expect_status 0 "${RECORD[@]}" -- crowd
	expect_match err 'new threads ran untraced: .*perf_event_mlock_kb'
	read_trace
	expect_match raw 'gap untraced'
}

test_setuid_program_keeps_its_privilege() {
	become_user "$PARANOID"
	install -m 4755 /usr/bin/id privileged
	expect_status 0 "${RECORD[@]}" -- env ./privileged -u
	expect_equal "$(<out)" 0
	read_trace
	expect_equal "$(tail -n 1 branches)" 'gap privileged 0'
}

# The kernel closes the events at such an exec, whoever has them.
test_root_follows_a_setuid_program() {
	install -m 4755 -o 4000 "$PROGRAMS/calls" other
	expect_status 0 "${RECORD[@]}" -- ./other
	expect_steps calls
}

test_slow_reader_loses_nothing() {
	start_paced "${RECORD[@]}" -- stages
	kill -STOP "$started"
	proceed 3
	wait_for has_state "$task" tZ
	kill -CONT "$started"
	expect_exit "$started" 0
	expect_steps stages
}

# overrun LINES: the paced command prints so many more with no pacer, and no one to empty its buffer.
overrun() {
	local follower

	follower=$(follower_of "$task")
	# On its way there the pacer may stop it, and only the follower could end that stop.
	wait_for has_state "$task" S
	unpace "$follower"
	kill -STOP "$follower"
	proceed "$1"
	wait_for has_lines paced.out $(($1 + 1))
	unpace "$follower"
	kill -CONT "$follower"
	wait_for has_lost
}

has_lost() {
	dstrace show --format=raw >raw 2>err || true
	grep -q 'gap ring-full' raw
}

test_lost_bts_is_a_gap() {
	start_paced "${RECORD[@]}" --buffer 32k -- stages
	overrun 1
	proceed 2
	expect_exit "$started" 0
	expect_steps_or_gaps stages
	expect_match <(grep -A 1 '^gap' branches) '^0x'
}

# At each nap the driver places its STOP anew, with less room left.
test_lost_pt_is_a_gap() {
	# shellcheck disable=SC2016 # for the traced shell to expand
	start_paced "${RECORD[@]}" --buffer 32k -- bash -c \
		'echo; read -n 1; for ((i = 0; i < 100; i++)); do read -t 0.001; done
		echo; read -n 1; exec calls'
	overrun 1
	proceed 1
	expect_exit "$started" 0
	read_trace
	expect_equal "$(grep gap branches | sort -u)" 'gap ring-full 0'
	expect_last_steps calls 9000
}

test_task_outlives_a_killed_recorder() {
	start_paced "${RECORD[@]}" -- sh -c 'stages && echo done'
	kill -KILL "$started"
	wait_for is_let_go "$task"
	proceed 3
	wait_for grep -q 'done' paced.out
}

test_killed_follower_is_an_error() {
	start_paced "${RECORD[@]}" -- stages
	kill -KILL "$(follower_of "$task")"
	wait_for grep -q 'dstrace-follow was killed' paced.err
	proceed 3
	expect_exit "$started" 125
	expect_status 0 dstrace show
}

# ptrace has even an ignored signal queued.
test_ignored_signal_interrupts_nothing() {
	expect_status 0 "${RECORD[@]}" -- waiter
}

# Each name is right, or there is a gap in its place. BTS needs none if a switch falls between.
test_replaced_library() {
	# A gap in PT lasts until the next PSB. These rounds make several.
	expect_status 0 "${RECORD[@]}" -- plugins 50000
	dstrace show >shown
	sed -En 's/^ +visit.*-> ([zZ][A-Za-z_]+) .*/\1/p' shown | xargs >called
	if grep -q 'code was replaced' shown; then
		expect_match called '^(zlibVersion ?)?(ZSTD_versionNumber ?)?(zlibCompileFlags)?$'
	else
		expect_equal "$(<called)" 'zlibVersion ZSTD_versionNumber zlibCompileFlags'
	fi
	expect_no_match shown '(inflate|deflate|ZSTD_[cd]|FSE_|HUF_)|do not fit'
	expect_match shown 'clock_gettime'
}

# The follower races with the program for its code.
test_jit_code_is_right_or_a_gap() {
	for _ in 1 2 3; do
		expect_status 0 "${RECORD[@]}" -- jit
		expect_steps_or_gaps jit
	done
}

# A function has at most the calls that it had, and any fewer come with a gap.
test_rewritten_code_is_right_or_a_gap() {
	local calls

	expect_status 0 "${RECORD[@]}" -- rewrite store alias hotpatch poke
	dstrace show >shown
	calls=$(awk '$1 != "[kernel]" && /-> first / { a++ } $1 != "[kernel]" && /-> second / { b++ }
		END { print (a <= 200 && b <= 40) (a + b == 240) }' shown)
	[[ $calls == 11 ]] || expect_match shown 'gap .rewritten'
	expect_match <(echo "$calls") ^1
}

test_range_in_a_library() {
	expect_status 0 "${RECORD[@]}" --range qsort_r -- "$PROGRAMS/sort"
	dstrace show | awk '/->/ && $1 !~ /^\[/ { sub(/\+.*/, "", $1); print $1 }' | sort -u >sources
	expect_match <(paste -sd ' ' sources) '^(__)?qsort_r$'
}

# In user mode alone, PT does not say which branches are a guest's.
test_guest_ends_the_trace() {
	(cd "$ROOT" && insmod "${DSTRACE_MODULE%/*}/extra/tests/modules/vmm.ko")
	trap 'rmmod vmm' EXIT
	expect_status 0 "${RECORD[@]}" -- hypervisor
	dstrace show >shown
	expect_no_match shown never_called
	expect_match shown 'gap.*a virtual machine ran'
}

test_pebs_without_baseline() {
	expect_status 0 dstrace info
	expect_match out 'PEBS: +unavailable: .*lacks BASELINE'
}

test_pinned_counters_are_a_gap() {
	local events

	printf -v events 'r00c4:uD,%.0s' {1..8}
	start_paced dstrace record -e branches -c 1000 -- stages
	# shellcheck disable=SC2016 # for that shell to expand
	perf stat -o counts -a -e "${events%,}" -- bash -c \
		'printf " " >pace; until (($(wc -l <paced.out) > 1)); do sleep 0.1; done'
	proceed 2
	expect_exit "$started" 0
	dstrace show --format=raw >raw
	expect_match raw 'gap multiplexed'
}

run_tests "$@"

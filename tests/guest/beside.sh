#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Beside perf, the NMI watchdog and ptrace. An unknown NMI fails the whole boot.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

PERF_RECORD=(perf record -q --no-buildid --no-bpf-event --synth=no)

# start_perf ARGUMENT...: returns once $perf's events are enabled.
start_perf() {
	mkfifo control acknowledged
	exec {control}<>control {acknowledged}<>acknowledged
	start "$@" -D -1 --control "fd:$control,$acknowledged" 2>perf.err
	perf=$started
	echo enable >&"$control"
	read -rt $PATIENCE -u "$acknowledged" || fail "perf did not start: $(<perf.err)"
}

stop_perf() {
	kill -INT "$perf" 2>/dev/null || true
	wait "$perf" || (($? == 130))
}

expect_samples() {
	perf script --itrace=b -F comm,ip >samples
	expect_match samples "^ *$1 +4[0-9a-f]{5}$"
}

test_perf_stat_first() {
	expect_status 0 perf stat -x , -o counts -e branches:u -- "${RECORD[@]}" -- loops
	expect_steps loops
	expect_match counts '^[1-9][0-9]{4,},,branches'
}

test_perf_stat_second() {
	start_paced "${RECORD[@]}" -- stages
	recorder=$started
	start_perf perf stat -x , -o counts -e branches:u -p "$task"
	proceed 3
	expect_exit "$recorder" 0
	stop_perf
	expect_steps stages
	# Each round has three branches, taken or not.
	expect_match counts '^360[0-9]{2},,branches'
}

test_perf_record_first() {
	start_perf "${PERF_RECORD[@]}" -a -e cycles/period=200000/ -e branches/period=1000/u
	expect_status 0 "${RECORD[@]}" --buffer 16k -- migrate
	loops 100000
	stop_perf
	expect_steps migrate
	expect_samples migrate
	expect_match samples '^ *loops '
}

test_perf_record_second() {
	start_paced "${RECORD[@]}" --buffer 16k -- stages
	recorder=$started
	start_perf "${PERF_RECORD[@]}" --synth=all -e cycles:u -c 1000 -p "$task"
	proceed 3
	expect_exit "$recorder" 0
	stop_perf
	expect_steps stages
	expect_samples stages
}

test_nmi_watchdog() {
	local switch=/proc/sys/kernel/nmi_watchdog

	echo 1 >$switch
	start_paced "${RECORD[@]}" --buffer 16k -- stages
	proceed 1
	wait_for has_lines paced.out 2
	echo 0 >$switch
	proceed 1
	wait_for has_lines paced.out 3
	echo 1 >$switch
	proceed 1
	expect_exit "$started" 0
	expect_equal "$(<$switch)" 1
	echo 0 >$switch
	expect_steps stages
}

test_single_stepping_a_traced_task() {
	expect_status 139 "${RECORD[@]}" --last 3000 -- singlestep -o steps -- wildjump
	by-thread <steps >stepped
	expect_same_file stepped "$STEPS/wildjump"
	dstrace show --format raw | grep -E " $BARE_ADDRESS 0x[^0]" | by-thread >branches
	expect_same_file branches "$STEPS/wildjump"
}

test_debugged_task_names_its_debugger() {
	start_paced singlestep -o steps -- stages 10
	expect_refusal 1 "process $started is debugging it" "${RECORD[@]}" -p "$task"
	proceed 3
	expect_exit "$started" 0
}

# expect_perf_keeps_it PERF_EVENT_ARGUMENT...
expect_perf_keeps_it() {
	start_paced stages
	start_perf "${PERF_RECORD[@]}" --synth=all --per-thread "$@" -p "$task"
	expect_refusal 1 'perf (holds|is using)' "${RECORD[@]}" -p "$task"
	proceed 3
	expect_exit "$task" 0
	stop_perf
	expect_samples stages
	expect_exact corners
}

test_intel_bts_first() {
	expect_perf_keeps_it -e intel_bts//u
}

test_intel_bts_second() {
	start_paced "${RECORD[@]}" -- stages
	! "${PERF_RECORD[@]}" --per-thread -e intel_bts//u onebranch || fail "perf got in"
	proceed 3
	expect_exit "$started" 0
	expect_steps stages
	"${PERF_RECORD[@]}" --per-thread -e intel_bts//u loops
	perf script --itrace=b -F ip >samples
	has_lines samples 9000
}

# Stepping libc in the guest takes minutes, and tests/vm shows that perf equals stepping.
test_dynamic_program_equals_intel_bts() {
	local fixed=(env -i "$(command -v setarch)" -R "$PROGRAMS/sort")

	"${PERF_RECORD[@]}" --per-thread -e intel_bts//u -- "${fixed[@]}" >out
	perf script --itrace=b -F tid,ip,addr |
		awk '$2 !~ /^ffff/ && $4 !~ /^ffff/ { print $1, "0x" $2, "0x" $4 }' | by-thread >by-perf
	tail -n 9000 by-perf >wanted
	expect_status 0 "${RECORD[@]}" -- "${fixed[@]}"
	read_trace
	# perf skips the last record of a buffer.
	head -n -1 branches | tail -n 9000 >last
	expect_same_file last wanted
}

test_period_1_first() {
	expect_perf_keeps_it -e branches:u -c 1
}

# expect_yield_to PERF_EVENT_ARGUMENT...
expect_yield_to() {
	start_paced "${RECORD[@]}" -- stages
	recorder=$started
	proceed 1
	wait_for has_lines paced.out 2
	start_perf "${PERF_RECORD[@]}" --per-thread "$@" -p "$task"
	proceed 1
	wait_for has_lines paced.out 3
	stop_perf
	proceed 1
	expect_exit "$recorder" 0
	expect_steps_or_gaps stages
	expect_match raw ' gap busy '
	expect_last_steps stages 7500
}

test_period_1_second() {
	expect_yield_to -e branches:u -c 1
}

# These need --quirk lbr. Before Haswell, perf turns LBR on for such an event.
test_lbr_first() {
	expect_perf_keeps_it -e instructions:upp -c 1000
}

test_lbr_second() {
	expect_yield_to -e instructions:upp -c 1000
}

# The filter stays in its register after perf has gone.
test_lbr_filter_left_behind() {
	taskset -pc 1 $BASHPID
	"${PERF_RECORD[@]}" -e cycles:u -j any_call,u -c 1000 -- loops
	expect_exact corners
}

run_tests "$@"

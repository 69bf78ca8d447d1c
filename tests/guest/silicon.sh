#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What real machines do beyond Intel's description of the units: KVM, Meltdown, busy counters and
# hybrid CPUs. A comment names the boot that a case needs.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

DEBUGCTL=0x1d9

# On CPU 0, while the test keeps to CPU 1. STALE has the bits of a user-mode trace.
write_stale_debugctl() {
	[[ -e /dev/cpu/0/msr ]] || insmod "$DSTRACE_KERNEL/msr.ko" allow_writes=on
	poke-cpu wrmsr $DEBUGCTL "${STALE-0x3c0}"
}

test_stale_debugctl_is_off_before_the_buffer_goes() {
	taskset -pc 1 $BASHPID
	start_paced "${RECORD[@]}" -- stages
	write_stale_debugctl
	proceed 3
	expect_exit "$started" 0
	expect_equal "$(poke-cpu rdmsr $DEBUGCTL)" 0x0
	expect_steps stages
}

# stages waits on CPU 0 and is the next to run there, before any interrupt can find the stray.
test_stale_debugctl_stays_out_of_the_next_trace() {
	taskset -pc 1 $BASHPID
	start_paced "${RECORD[@]}" -- stages
	taskset -pc 0 "$task"
	write_stale_debugctl
	proceed 3
	expect_exit "$started" 0
	expect_steps stages
}

# --quirk debugctl-written-back. The interrupt finds the stop, and so does not restart BTS.
test_stop_in_an_interrupt_holds() {
	local before

	before=$(cpu_count bts_records)
	expect_status 0 "${RECORD[@]}" --drain-period off --stop-on run -- loops 100000
	expect_match err 'reached a stop'
	(($(cpu_count bts_records) - before < 2700)) || fail "BTS ran on"
	expect_exact calls
}

# The host takes the CPU away between the drain and the restart. The shell keeps the other one awake.
test_stalled_interrupt_is_claimed() {
	(cd "$ROOT" && insmod "${EXTRA:-${DSTRACE_MODULE%/*}/extra}/tests/modules/staller.ko")
	taskset -pc 0 $BASHPID
	start taskset -c 1 "${RECORD[@]}" --buffer 8k --drain-period off -- loops
	expect_exit "$started" 0
	expect_equal "$(</sys/module/staller/parameters/stalled)" 1
	rmmod staller
	dmesg >log
	expect_no_match log 'NMI received for unknown reason'
	expect_steps loops
}

# expect_hidden [RECORD_OPTION...]: user code can read the kernel's way out, and nothing else of it.
expect_hidden() {
	expect_status 0 "${RECORD[@]}" --drain-period off "$@" -- meltdown 8
	expect_match out '^readable [1-9][0-9]* work 0$'
}

# With PTI. A system call of the program takes more than a thousand branches.
test_kernel_trace_is_hidden_from_meltdown() {
	expect_hidden --kernel
	dstrace show >shown
	expect_no_match <(dstrace show --format raw) gap
	(($(grep -Ec -- '-> (__x64_|__ia32_|__se_|__do_)?sys_(newfstatat|statx|fstatat64) ' shown) >= 20))
}

test_finished_trace_is_hidden_from_meltdown() {
	taskset -pc 1 $BASHPID
	start_paced "${RECORD[@]}" -- stages
	expect_status 0 "${RECORD[@]}" --kernel -o kernel.data -- onebranch
	expect_equal "$(meltdown)" 'readable 0 work 0'
}

# With PTI and no ring filter.
test_unfiltered_trace_is_hidden_from_meltdown() {
	expect_hidden
}

# With four general counters.
test_selftest_waits_for_a_counter() {
	start perf stat -a -I 500 -e r00c4:D,r00c4:D,r00c4:D,r00c4:D 2>counts
	# Its first count comes once it has them all, on every CPU.
	wait_for grep -Eq '^ *[0-9].* r00c4' counts
	dstrace selftest >out || true
	expect_equal "$(grep -c '^ok .* pebs_.* # SKIP perf had no counter' out)" 4
	rmmod dstrace
	insmod "$DSTRACE_MODULE"
	dstrace info >out
	expect_match out '^PEBS: +.*perf had no counter'
	dmesg -c >log
	kill "$started"
	wait "$started" || true

	chmod a+rw /dev/dstrace
	setpriv --reuid 1000 dstrace info --format json >out
	expect_equal "$(jq -c '.backends.pebs | [.state, .reason]' out)" '["available",null]'
	dmesg >log
	expect_equal "$(grep -Ec 'dstrace: ok [1-4] pebs_[a-z_]+$' log)" 4
}

# --fault flaky, with which a case passes within a few tries. Which cases meet a lost record at their
# first try depends on how many branches each CPU has taken before.
test_selftest_fails_a_unit_that_is_often_wrong() {
	local failed

	expect_status 1 dstrace selftest
	failed=$(sed -En 's/^not ok [0-9]+ (bts_[a-z_]+)$/\1/p' out | paste -sd '|')
	expect_match out "^# ($failed): [1-9][0-9]* of [0-9]+ tries were right\$"
	expect_match out '^# pebs_interrupt: 2 of 2 tries were right$'
	expect_refusal 125 'BTS is disabled' "${RUN[@]}" -- true
}

# expect_module_refuses_pebs REGEX
expect_module_refuses_pebs() {
	dstrace info >out
	expect_match out "^PEBS: +unavailable: .*$1"
	dmesg >log
	expect_no_match log 'not ok'
}

test_pebs_without_baseline() {
	expect_module_refuses_pebs 'lacks BASELINE'
}

test_architectural_pebs() {
	expect_module_refuses_pebs 'architectural PEBS'
}

test_guest_stays_out_of_the_trace() {
	(cd "$ROOT" && insmod "${EXTRA:-${DSTRACE_MODULE%/*}/extra}/tests/modules/vmm.ko")
	trap 'rmmod vmm' EXIT
	expect_status 0 dstrace record -b pt -- hypervisor
	dstrace show >shown
	expect_no_match shown 'never_called|\* gap'
	expect_calls after_exit 5 <shown
}

run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The dispatch log.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

read_switches() {
	dstrace show --format=raw --switches >raw
	grep switch raw >switches
}

# The kernel names a task's system call only once the task has left its CPU.
waits_in_a_read() {
	[[ $(<"/proc/$task/syscall") == [03]' 0x0 '* ]]
}

test_blocked_and_exited() {
	start_paced "${RECORD[@]}" -- stages
	wait_for waits_in_a_read
	proceed 3
	expect_exit "$started" 0
	read_switches
	expect_match switches ' out blocked '
	expect_match switches ' in woken [01] [0-9]+ [1-9]'
	tail -n 1 raw >last
	expect_match last ' out exited '

	# In and out take turns, time runs forward, and no branch is taken off the CPU.
	awk '$2 != "switch" { if (way == "out") exit 1; next }
		$3 == way || $6 < time || ($3 == "in" && way && $7 > $6 - time) { exit 1 }
		{ way = $3; time = $6 }' raw || fail "impossible switches: $(<switches)"
	dstrace show --switches --last 9000 >shown
	expect_match shown '--- [0-9.]+ s: off CPU [01] \(exited\)'
}

test_preempted_and_waiting() {
	start taskset -c 1 dawdle
	expect_status 0 taskset -c 1 "${RECORD[@]}" -- loops 200000
	read_switches
	expect_match switches ' out preempted 1 '
	expect_match switches ' in resumed 1 [0-9]+ [1-9]'
}

# Its pages must come from the host again. Read-ahead would bring in the whole of a small program
# before it ran, and a recorder that was not stopped would read them first, to keep the file.
test_page_fault() {
	start_paced "${RECORD[@]}" --buffer 32M -- sh -c 'echo; read -r _; exec zstd --version'
	kill -STOP "$started"
	wait_for has_state "$started" T
	echo 1 >/proc/sys/vm/drop_caches
	echo >&"$pace"
	wait_for has_state "$task" Z
	kill -CONT "$started"
	expect_exit "$started" 0
	read_switches
	expect_match switches ' out page-fault '
}

# A sleep is never shorter than was asked.
test_real_time() {
	start_paced "${RUN[@]}" --switches --format raw --last 1000 -- stages 10
	wait_for waits_in_a_read
	sleep 0.3
	proceed 3
	expect_exit "$started" 0
	awk '$3 == "out" { out = $6 } $3 == "in" && out && $6 - out >= 300e6 { slept = 1 }
		END { exit !slept }' paced.err || fail "no sleep: $(grep switch paced.err)"
}

run_tests "$@"

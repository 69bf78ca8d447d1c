#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The names of generated code: maps and jitdumps, and saving them in the recording.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# The map is named after this test's own process, so it is nobody else's.
own_map() {
	PID=$BASHPID MAP=/tmp/perf-$BASHPID.map
	trap 'rm -f "$MAP"' EXIT
}

compose_jit() {
	compose <<-END
		task $PID $PID 0
		exec jit
		$(map_line "$PROGRAMS/named-jit" 0x1000000)
		map 0x7000000 0x1000 0 //anon
		0x7000010 0x7000a00
	END
}

ends() {
	query '"\(.from.function),\(.to.function)"' "$@"
}

test_saved_map_outlives_the_file() {
	own_map
	# It needs several notes.
	awk 'BEGIN { for (i = 0; i < 30000; i++) printf "%x 8 f%d\n", 2 ^ 28 + 16 * i, rand() * 2 ^ 30 }' >"$MAP"
	printf '7000000 20 first\n7000a00 8 second' >>"$MAP"
	compose_jit
	echo '7000000 1000 of_a_later_process' >"$MAP"
	expect_equal "$(ends 2>&1)" first,second
	rm "$MAP"
	expect_equal "$(ends 2>&1)" first,second
}

test_map_of_an_earlier_process() {
	own_map
	echo '7000000 1000 stale' >"$MAP"
	touch -d yesterday "$MAP"
	compose_jit
	expect_equal "$(ends 2>&1)" null,null
}

test_map_that_came_after_the_recording() {
	own_map
	compose_jit
	echo '7000000 1000 late' >"$MAP"
	expect_equal "$(ends 2>err)" late,late
	expect_match err 'was not there when the recording ended'
	dstrace archive
	echo '7000000 1000 of_another_machine' >"$MAP"
	expect_equal "$(ends -i dstrace.archive)" late,late
}

test_address_that_two_functions_had() {
	own_map
	printf '7000000 20 same\n7000000 20 same\n7000a00 40 old\n7000a00 1f new\n' >"$MAP"
	compose_jit
	expect_equal "$(ends)" 'same,perhaps new'
	printf '7000000 20 outer\n7000018 4 inner\n7000900 200 old\n7000a00 8 new\n' >"$MAP"
	compose_jit
	expect_equal "$(ends)" 'perhaps outer,perhaps new'
}

test_map_that_is_written_anew() {
	needs_emulation
	# shellcheck disable=SC2016
	dstrace record -b emu -- sh -c '
		mkfifo pace said
		"$0" map old <pace >said &
		exec 3>pace
		read -r pid <said
		echo "$pid" >pid
		until ls -l /proc/$PPID/fd | grep -q "perf-$pid.map"; do :; done
		sed -i s/old/new/ "/tmp/perf-$pid.map"
		echo >&3
		wait' "$PROGRAMS/named-jit"
	rm "/tmp/perf-$(<pid).map"
	dstrace hist --object '[jit]' >out
	expect_match out '^ *100 .* perhaps new '
}

test_running_jit() {
	local kind last

	needs_emulation
	for kind in map dump; do
		for last in '' --last=100000; do
			expect_status 0 dstrace record -b emu $last -- "$PROGRAMS/named-jit" $kind 'made here' </dev/null
			rm -f "/tmp/perf-$(<out).map" ./*.dump
			expect_equal "$(query .to.function | grep -c '^made here$')" 100
		done
	done
}

run_tests "$@"

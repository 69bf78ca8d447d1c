#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Sampling, judged by the known counts of the program "events". PEBS_FORMAT is the CPU's.
BACKEND=pebs
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# The hardware samples the event after each period: every 131st, which is prime. Haswell needs 128.
PERIOD=130
STRIDE=$((PERIOD + 1))
# The virtual CPU is slow to switch to and from a sampled task, so the reader sleeps.
RECORD+=(--drain-period off)
# Not a small negative number, which a register of the user's may hold.
KERNEL_ADDRESS='"0xffff([89a-e][0-9a-f]{11}|ffff[89a-c][0-9a-f]{7})"'

address_of() {
	nm "$PROGRAMS/events" | sed -n "s/^0*\(.*\) . $1$/0x\1/p"
}

# sampled_at LABEL NEXT_LABEL: Nehalem to Ivy Bridge record only the instruction that is next.
sampled_at() {
	if ((PEBS_FORMAT == 1)); then
		echo "\"exact\":false,\"at\":.\"address\":\"$(address_of "$2")\""
	else
		echo "\"exact\":true,\"at\":.\"address\":\"$(address_of "$1")\""
	fi
}

# Leaves the file samples.
read_samples() {
	dstrace show --format json --registers "$@" >samples
}

# sample ROUNDS OPTION...
sample() {
	expect_status 0 "${RECORD[@]}" -c $PERIOD "${@:2}" -- events "$1"
	read_samples
	expect_no_match samples "\"gap\"|$KERNEL_ADDRESS"
}

# expect_share REGEX EVENTS [PERCENT]: the samples that match are those of so many events.
expect_share() {
	local count wanted=$(($2 / PERIOD))

	count=$(grep -Ec "$1" samples) || true
	((100 * (count > wanted ? count - wanted : wanted - count) <= wanted * ${3-1} + 100)) ||
		fail "$count samples match /$1/, not $wanted: $(tail -n 4 samples)"
}

# Prints how many instructions each sample is after the one before, by its address and RCX.
strides() {
	objdump -d --no-show-raw-insn "$PROGRAMS/events" |
		sed -n '/<load_hot>:/,/jne/s/^ *\([0-9a-f]*\):.*/0x\1/p' >round
	grep '"rax":"0xda7a","rbx":"0xb0",.*"r8":"0x108",.*"r15":"0x115"' samples |
		sed -E 's/.*"at":."address":"([^"]*)".*"rcx":"([^"]*)".*/\1 \2/' |
		xargs printf '%s %d\n' |
		awk -v after_dec=$((PEBS_FORMAT < 2 ? 16 : 15)) '
			NR == FNR { place[$1] = NR - 1; next }
			{ now = place[$1] - 17 * ($2 + (place[$1] >= after_dec)) }
			FNR > 1 { print now - last }
			{ last = now }' round -
}

# expect_instructions ROUNDS
expect_instructions() {
	expect_share '"function":"do_rounds".*"rax":"0xda7a"' $((17 * $1))
	strides >seen
	(($(grep -cx $STRIDE seen) * 100 >= $(wc -l <seen) * 98)) || fail "$(/usr/bin/sort seen | uniq -c)"
}

# More than one batch, and then less.
test_instructions() {
	sample 4000 -e instructions
	expect_instructions 4000
	expect_match samples "\"exact\":$( ((PEBS_FORMAT < 2)) && echo false || echo true)"
	sample 200
	expect_share '"event":"instructions"' 3400
}

# For alderlake, whose CPU 1 is an E-core.
test_task_moves_between_kinds_of_core() {
	expect_status 0 "${RECORD[@]}" -c $PERIOD -- sh -c 'taskset -c 0 events 2000; taskset -c 1 events 2000'
	read_samples
	expect_no_match samples '"gap"'
	expect_share '"cpu":0.*"function":"do_rounds".*"rax":"0xda7a"' 34000
	expect_share '"cpu":1.*"function":"do_rounds".*"rax":"0xda7a"' 34000
}

# For --fault late-pebs-pmi. A counter that found the buffer full would take no more samples.
test_full_buffer_is_a_gap() {
	start_events 8000
	taskset -pc 1 "$task"
	start_recorder -c $PERIOD -C 1
	echo >&"$pace"
	expect_exit "$task" 0
	stop_recorder INT
	read_samples
	expect_match samples '"reason":"overflow"'
	expect_share '"function":"do_rounds".*"rax":"0xda7a"' $((17 * 8000)) 50
}

replug_cpu() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

test_after_hotplug() {
	taskset -pc 1 $BASHPID
	sample 200
	replug_cpu
	taskset -pc 1 $BASHPID
	sample 4000
	expect_instructions 4000
}

test_branches() {
	sample 3000 -e branches
	expect_share "$(sampled_at round_branch load_hot)" 3000
}

# Interrupts disturb the caches, and with them which loads are slow.
test_loads() {
	sample 3000 -e loads --min-latency 4
	expect_share "$(sampled_at load_warm load_cold).*\"warm_array\".*\"latency\":12,.*\"L2\",\"result\":\"hit\"" 3000 30
	expect_share "$(sampled_at load_cold store_count).*\"cold_array\".*\"latency\":230,.*\"RAM\"" 3000 30
	expect_share '"sample"' 6000 10
}

test_stores() {
	sample 3000 -e stores
	expect_share "\"data\":.\"address\":\"$(address_of stored_variable)\".*\"stored_variable\".*\"store\",\"level\":\"L1\"" 3000
	((PEBS_FORMAT == 1)) || expect_share "$(sampled_at store_count)" 3000
}

test_names_of_data() {
	local name

	expect_status 0 "${RECORD[@]}" -e stores -c 100 -- places
	dstrace show >shown
	for name in 'in_data\+0x8' 'in_bss\+0x10000' '\[stack\] 0x7f.*' '\[heap\] 0x.*' \
		'\[anonymous\] 0x7f.*' 'mapped-file 0x7f.*'; do
		expect_match shown "^  store_to.* stores  $name  L1"
	done
}

test_running_process() {
	start_paced places wait
	start_recorder -e stores -c 100 -p "$task"
	proceed 1
	expect_exit "$recorder" 0
	dstrace show >shown
	expect_match shown 'stores  in_bss\+0x10000 '
	expect_match shown 'stores  \[heap\] '
}

test_info() {
	expect_status 0 dstrace info
	expect_match out '^PEBS: +available, and passed'
	expect_match out '^ +events: instructions \(r0[01]c0\)'
	expect_status 0 dstrace info --format json
	expect_match out "\"pebs\": .*\"format\": $PEBS_FORMAT,.*\"events\": .\"instructions\": \"r0[01]c0\""
}

test_refusals() {
	local choices='not a precise event on this CPU; choose instructions, .*a raw code'

	expect_refusal 125 "'cycles' is $choices" dstrace record -e cycles -- true
	expect_refusal 125 "'r003c' is $choices" dstrace record -e r003c -- true
	expect_refusal 125 'choose one from 32 to 2147483647' dstrace record -c 1 -- true
	expect_refusal 125 'choose one from 32 to' dstrace record -c 99999999999 -- true
	expect_refusal 125 'needs the loads event' dstrace record -e instructions --min-latency 9 -- true
	expect_refusal 125 'need the pebs backend' dstrace record -b bts -c 1000 -- true
	expect_refusal 125 'at least 192 KiB' "${RECORD[@]}" --buffer 16k -- true
}

test_no_memory_events() {
	expect_refusal 125 "'loads' is not .* choose instructions, or a raw" dstrace record -e loads -- true
}

# start_events ROUNDS: as $task, which waits for a line.
start_events() {
	start_paced sh -c "echo; read -r line; exec events $1"
}

# is_paused_after RECORDS: before those, the task can also be waiting for its file.
is_paused_after() {
	has_state "$task" DT && (($(cpu_count pebs_records) > $1)) && has_state "$task" DT
}

# The reader is stopped until the task has had to wait for it.
test_small_ring_is_lossless() {
	local before

	start_events 10000
	start_recorder -c $PERIOD --buffer 192k -p "$task"
	kill -STOP "$recorder"
	wait_for has_state "$recorder" T
	before=$(cpu_count pebs_records)
	echo >&"$pace"
	wait_for is_paused_after $((before + 600))
	kill -CONT "$recorder"
	expect_exit "$recorder" 0
	read_samples --switches
	expect_match samples '"reason":"paused"'
	expect_no_match samples '"gap"'
	expect_instructions 10000
}

test_flight_recorder() {
	expect_status 0 dstrace run -c $PERIOD --last 50 --format json --registers -- events 4000
	mv err samples
	expect_equal "$(grep -c '"sample"' samples)" 50
	expect_match samples '"overwritten":[1-9]'
	expect_match samples '"rcx":"0x[0-8]"'
	# At each switch in, perf raises what is left of Haswell's period to 128 (erratum HSW11).
	strides | grep -vx $STRIDE >odd || true
	awk -v stride=$STRIDE '$1 < stride || NR > 3 { exit 1 }' odd || fail "odd strides: $(<odd)"
}

# sample_cpu COMMAND...: which runs once the recorder does.
sample_cpu() {
	start_events 4000
	start_recorder -c $PERIOD -C 1
	"$@"
	taskset -pc 1 "$task"
	echo >&"$pace"
	expect_exit "$task" 0
	stop_recorder INT
	read_samples
	# In other registers, a user's negated pointer looks like one of the kernel's.
	expect_no_match samples "\"(address|rip|rsp)\":$KERNEL_ADDRESS|\"cpu\":0"
	expect_instructions 4000
}

test_cpu() {
	sample_cpu true
}

# perf drops the events of a CPU that goes offline.
test_cpu_across_hotplug() {
	sample_cpu replug_cpu
	expect_equal "$(dstrace show --format raw | grep -o 'gap [a-z-]*')" 'gap offline'
}

test_kernel_only_on_request() {
	expect_status 0 "${RECORD[@]}" -c 128 -- signals 40
	read_samples
	expect_match samples '"sample"'
	expect_no_match samples "$KERNEL_ADDRESS"
	expect_status 0 "${RECORD[@]}" -c 2000 --kernel -- signals 1
	read_samples
	expect_match samples "\"at\":.\"address\":$KERNEL_ADDRESS,\"object\":\"\[kernel\]\",\"function\""
}

# The counter also samples each interrupt's way from our drain to perf's. The auditor warns if
# fewer were kept or reported lost than the CPU stored.
test_kernel_samples_are_all_accounted_for() {
	load_auditor
	expect_status 0 "$PROGRAMS/kselftest/pebs" -t a_cpu_is_sampled_in_the_kernel_too \
		-t gaps_that_find_the_log_full_are_logged_at_the_end
	wait_for grep -q '^pebs traces 2' "$BOOKS"
	cp "$BOOKS" books
	rmmod auditor
	expect_match books '^pebs traces 2 .* kept [0-9]{4}'
	dmesg >log
	expect_no_match log 'auditor: PEBS'
}

# Under a time daemon the clocks drift apart too, only more slowly.
test_times_follow_a_clock_that_drifts() {
	expect_status 0 "${RECORD[@]}" -c 1000 -- skewed events 3000
	read_samples
	grep '"function":"do_rounds"' samples | grep -o '"time_ns":[0-9]*' >found
	has_lines found 40
	expect_equal "$(uniq -d found)" ''
}

# sample_under PERF_ARGUMENT...: perf watches only the program, and ends with our recorder.
sample_under() {
	start_events 3000
	RECORD=(perf "$@" -p "$task" -- "${RECORD[@]}")
	start_recorder -c $PERIOD -p "$task"
	echo >&"$pace"
	wait_for has_state "$recorder" XZ
	read_samples
}

# Each sees all its own samples and none of the other's, in a buffer that they share.
# Before format 3, about one in a hundred could be either's, and becomes a gap.
test_beside_perf() {
	sample_under record -q --no-buildid --no-bpf-event -e branches:upp -c 100 -m 1M
	expect_instructions 3000
	read_samples -i perf.data
	PERIOD=101 expect_share "$(sampled_at round_branch load_hot)" 3000
}

test_multiplexing_is_a_gap() {
	sample_under stat -o counts -e "$(printf 'branches:u,%.0s' {1..11})branches:u"
	expect_match samples '"reason":"multiplexed"'
}

# For Core 2, which interrupts at each sample. The rate is fixed while the percentage is 0.
test_throttling_is_a_gap() {
	throttled "${RECORD[@]}" -c 32 -- events 2000
	read_samples
	expect_match samples '"reason":"throttled"'
}

run_tests "$@"

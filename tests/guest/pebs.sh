#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Sampling, judged by the known counts of the program "events". PEBS_FORMAT is the CPU's.
BACKEND=pebs
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# The hardware samples the event after each period: every 211th, which is prime.
PERIOD=210
STRIDE=$((PERIOD + 1))
# The virtual CPU is slow to switch to and from a sampled task, so the reader sleeps.
RECORD+=(--drain-period off)
KERNEL_ADDRESS='"0xffff[0-9a-f]{12}"'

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
	sample 8000 -e instructions
	expect_instructions 8000
	expect_match samples "\"exact\":$( ((PEBS_FORMAT == 1)) && echo false || echo true)"
	sample 200
	expect_share '"event":"instructions"' 3400
}

test_branches() {
	sample 10000 -e branches
	expect_share "$(sampled_at round_branch load_hot)" 10000
}

# Interrupts disturb the caches, and with them which loads are slow.
test_loads() {
	sample 10000 -e loads --min-latency 4
	expect_share "$(sampled_at load_warm load_cold).*\"warm_array\".*\"latency\":12,.*\"L2\",\"result\":\"hit\"" 10000 30
	expect_share "$(sampled_at load_cold store_count).*\"cold_array\".*\"latency\":230,.*\"RAM\"" 10000 30
	expect_share '"sample"' 20000 10
}

test_stores() {
	sample 10000 -e stores
	expect_share "\"data\":.\"address\":\"$(address_of stored_variable)\".*\"stored_variable\".*\"store\",\"level\":\"L1\"" 10000
	((PEBS_FORMAT == 1)) || expect_share "$(sampled_at store_count)" 10000
}

test_names_of_data() {
	local name

	expect_status 0 dstrace record -e stores -c 100 -- places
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

# The reader is stopped until the task has had to wait for it.
test_small_ring_is_lossless() {
	start_paced "${RECORD[@]}" -c $PERIOD --buffer 192k -- sh -c 'echo; read -rn 1 _ || :; exec events 20000'
	kill -STOP "$started"
	wait_for has_state "$started" T
	echo >&"$pace"
	wait_for grep -qx events "/proc/$task/comm"
	wait_for has_state "$task" STt
	kill -CONT "$started"
	expect_exit "$started" 0
	read_samples --switches
	expect_match samples '"reason":"paused"'
	expect_no_match samples '"gap"'
	expect_instructions 20000
}

test_flight_recorder() {
	expect_status 0 dstrace run -c $PERIOD --last 50 --format json --registers -- events 8000
	mv err samples
	expect_equal "$(grep -c '"sample"' samples)" 50
	expect_match samples '"overwritten":[1-9]'
	expect_match samples '"rcx":"0x[0-9a-d]"'
	expect_equal "$(strides | uniq)" $STRIDE
}

test_cpu() {
	expect_status 0 "${RECORD[@]}" -c $PERIOD -C 1 -- taskset -c 1 events 8000
	read_samples
	expect_no_match samples "$KERNEL_ADDRESS|\"cpu\":0"
	expect_instructions 8000
}

test_kernel_only_on_request() {
	expect_status 0 "${RECORD[@]}" -c 100 -- signals 5
	read_samples
	expect_match samples '"sample"'
	expect_no_match samples "$KERNEL_ADDRESS"
	expect_status 0 "${RECORD[@]}" -c 2000 --kernel -- signals 5
	read_samples
	expect_match samples "\"at\":.\"address\":$KERNEL_ADDRESS,\"object\":\"\[kernel\]\",\"function\""
}

# Each sees all its own samples and none of the other's, in a buffer that they share.
test_beside_perf() {
	expect_status 0 perf record -q -N --no-bpf-event -e branches:upp -c 100 -m 1M -o perf.data -- \
		taskset -c 1 "${RECORD[@]}" -c $PERIOD -- events 10000
	read_samples
	expect_instructions 10000
	read_samples -i perf.data
	PERIOD=101 expect_share "$(sampled_at round_branch load_hot)" 10000 3
}

test_multiplexing_is_a_gap() {
	expect_status 0 perf stat -e "$(printf 'r81d0:u,%.0s' {1..11})r81d0:u" -- \
		"${RECORD[@]}" -c $PERIOD -e branches -- events 30000
	dstrace show --format raw >raw
	expect_match raw ' gap multiplexed 0$'
}

test_throttling_is_a_gap() {
	local limit=/proc/sys/kernel/perf_event_max_sample_rate before status=0

	before=$(<$limit)
	echo 1 >$limit
	"${RECORD[@]}" -c 32 -- events 10000 || status=$?
	echo "$before" >$limit
	expect_equal $status 0
	dstrace show --format raw >raw
	expect_match raw ' gap throttled 0$'
}

run_tests "$@"

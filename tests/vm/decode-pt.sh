#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Decoding what stock perf records on the virtual CPU, judged by single-stepping and
# by perf's own decoder. The same packets also go through our writer.

# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

WORKLOADS='loops calls corners signals wildjump onebranch calls32 corners32 signals32 threads forkexec migrate'

# perf is slow to start, so one recording has all the workloads.
in_guest() {
	perf record -q --no-buildid --no-bpf-event --synth=no -e intel_pt//u -o all.data \
		sh -c "$(tr ' ' '\n' <workloads)"
	record short -e intel_pt/cyc,psb_period=0/u calls
	perf record -q --no-bpf-event --synth=no --per-thread -e intel_pt/noretcomp/u -o - \
		--filter "filter run @ $(type -P corners)" corners >filter.data
}

# by_thread: raw lines, less returns from the kernel, by thread and without the ids.
by_thread() {
	awk '$2 != "0x0"' | sort -s -n -k1,1 | cut -d' ' -f2-
}

stepped() {
	"$PROGRAMS/singlestep" -o steps -- "$PROGRAMS/$1" >/dev/null || true
	by_thread <steps
}

# expect_steps PROGRAM SHOW_OPTION...
expect_steps() {
	[[ -e $1.wanted ]] || stepped "$1" >"$1.wanted"
	dstrace show --format raw "${@:2}" | by_thread >"$1.got"
	expect_same_file "$1.got" "$1.wanted"
}

# packets_of NAME: the bare packets of a per-thread recording.
packets_of() {
	local offset size

	perf script -f -D -i "$GUEST/$1.data" | awk '/PERF_RECORD_AUXTRACE size/ { print $(NF - 14), $(NF - 10) }' |
		while read -r offset size; do
			dd if="$GUEST/$1.data" iflag=skip_bytes,count_bytes skip=$((offset + 48)) \
				count=$((size)) bs=64k status=none
		done
}

# rewrite PROGRAM RUN_BYTES PACKETS: a recording of ours.
rewrite() {
	printf '%s\n' 'task 10 10 0' "exec $1" "$(map_line "$PROGRAMS/$1")" "pt $2 $3" exit | compose_pt 1
}

test_per_cpu_equals_single_stepping() {
	local all=$GUEST/all.data

	# Each workload has the thread ids from its own up to that of the next.
	perf script -f -i "$all" --itrace=e --show-task-events |
		sed -En 's/.*COMM exec: ([a-z0-9]+):([0-9]+).*/\1 \2/p' |
		grep -Ew "^(${WORKLOADS// /|})" | awk '!seen[$1]++' >firsts
	dstrace show -i "$all" --format raw >whole
	dstrace show -i "$all" --format raw --last 100000000 >threadwise
	expect_no_match whole gap
	for name in $WORKLOADS; do
		read -r first next < <(awk -v name="$name" 'found && !next_id { next_id = $2 }
			$1 == name { found = $2 } END { print found, next_id ? next_id : 1e9 }' firsts)
		stepped "$name" >wanted
		for file in whole threadwise; do
			# The shell's own code, before the exec, is position-independent.
			awk -v first="$first" -v next_id="$next" '$1 >= first && $1 < next_id && length($2) < 12' $file |
				by_thread >"$name"
			expect_same_file "$name" wanted
		done
	done
}

test_libraries_and_times_agree_with_perf() {
	local shell

	dstrace show -i "$GUEST/all.data" --format json >all.json
	shell=$(grep -m 1 '"branch"' all.json | sed 's/,$//' | jq .tid)
	perf script -f -i "$GUEST/all.data" --itrace=be --ns -F tid,time,ip,addr,flags >perf.out
	expect_no_match perf.out "instruction trace error.* tid $shell "
	# Now and then perf loses its way in a workload, whose trace single-stepping confirms above.
	# It is then no judge of that thread's times.
	sed -En 's/.*instruction trace error.* tid ([0-9]+) .*/^\1 /p' perf.out >lost
	awk -v tid="$shell" '$1 == tid && !/tr (end|strt)/ { print "0x" $(NF - 2), "0x" $NF }' perf.out >wanted
	dstrace show -i "$GUEST/all.data" --format raw | grep "^$shell " | by_thread >got
	expect_same_file got wanted
	awk '/tr strt/ { sub(/\./, "", $2); printf "%d %.0f\n", $1, $2 }' perf.out |
		grep -vf lost | sort >wanted
	sed -En 's/.*"tid":([0-9]+).*"time_ns":([0-9]+),"from":\{"address":"0x0".*/\1 \2/p' all.json |
		grep -vf lost | sort >got
	expect_same_file got wanted
}

test_decoders_agree() {
	local name

	for name in all short filter; do
		dstrace show -i "$GUEST/$name.data" --format raw --decoder libipt >wanted
		dstrace show -i "$GUEST/$name.data" --format raw >got
		expect_same_file got wanted
		dstrace hist -i "$GUEST/$name.data" --by edge --top all --decoder libipt >wanted
		dstrace hist -i "$GUEST/$name.data" --by edge --top all --jobs 3 >got
		expect_same_file got wanted
	done
}

test_address_filter() {
	local start size

	read -r start size < <(nm -S "$PROGRAMS/corners" | awk '$4 == "run" { print "0x" $1, "0x" $2 }')
	stepped corners | while read -r from to; do
		((from < start || from >= start + size)) || echo "$from $to"
	done >wanted
	dstrace show -i "$GUEST/filter.data" --format raw | by_thread >got
	expect_same_file got wanted
	dstrace show -i "$GUEST/filter.data" >text
	expect_match text '^  \[untraced\] +-> run\+0x'
}

test_last_is_the_end_of_the_whole() {
	cp "$GUEST/short.pt" packets
	rewrite calls 301 packets
	for file in dstrace.data "$GUEST/short.data" "$GUEST/all.data"; do
		dstrace show -i "$file" --format raw | sort -s -n -k1,1 | tac >all
		for count in 1 7 1000 20000; do
			dstrace show -i "$file" --format raw --last $count | sort -s -n -k1,1 | tac >got
			awk -v count=$count 'seen[$1]++ < count' all >wanted
			expect_same_file got wanted
		done
	done
}

test_runs_of_any_size() {
	expect_steps calls -i "$GUEST/short.data"
	cp "$GUEST/short.pt" packets
	expect_steps calls --raw-pt packets --image "$PROGRAMS/calls" --pt-cpu 6/94
	for size in 10000000 4096 1 13; do
		rewrite calls $size packets
		expect_steps calls
	done
	perf_branches dstrace.data be | awk '$3 != "0x0"' | by_thread >got
	expect_same_file got calls.wanted
}

test_flight_recording_begins_anywhere() {
	tail -c +1001 "$GUEST/short.pt" >packets
	rewrite calls 777 packets
	dstrace show --format raw | by_thread >got
	(($(wc -l <got) > 1000))
	stepped calls | tail -n "$(wc -l <got)" >wanted
	expect_same_file got wanted
	perf_branches dstrace.data be | awk '$3 != "0x0"' | by_thread >got
	expect_same_file got wanted
}

# Whatever a byte is changed to, decoding ends, and is right again after the next PSB.
test_damage_is_survived() {
	cp "$GUEST/short.pt" whole
	dstrace show --raw-pt whole --image "$PROGRAMS/calls" --format raw | tail -n 50 >wanted
	RANDOM=1
	for _ in {1..60}; do
		cp whole packets
		printf '%b' "\\x$(printf %x $((RANDOM % 256)))" |
			dd of=packets bs=1 seek=$((RANDOM % 2000)) conv=notrunc status=none
		dstrace show --raw-pt packets --image "$PROGRAMS/calls" --format raw | tail -n 50 >got
		expect_same_file got wanted
	done
}

echo "$WORKLOADS" >"$GUEST/workloads"
ASLR=on boot 6.1 --cpu skylake
expect_boot_status 0
packets_of short >"$GUEST/short.pt"
run_tests "$@"

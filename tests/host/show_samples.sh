#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Recordings of samples: ours as show and stock perf read them, and those of real hardware.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

address_of() {
	nm "$PROGRAMS/events" | sed -n "s/^0*\(.*\) . $1$/\1/p"
}

# compose FORMAT
compose() {
	ip=$(address_of load_cold) address=$(printf %x $((0x$(address_of cold_array) + 0x100000)))
	"$PROGRAMS/compose-samples" "$1" "$PROGRAMS/events" "$ip" "$address"
}

# expect_perf_agrees FILE PERF_FIELDS JQ_FIELDS
expect_perf_agrees() {
	perf script -f -G -i "$1" -F "$2" 2>perf.err | awk '{ $1 = $1; print }' | sort >theirs
	dstrace show -i "$1" --format json 2>err |
		jq -r ".items[] | select(.type == \"sample\") | [$3] | map(tostring | ltrimstr(\"0x\")) | join(\" \")" |
		sort >ours
	expect_same_file ours theirs
}

test_perf_reads_every_format() {
	for format in 0 1 2 3 4 5; do
		compose $format
		expect_perf_agrees dstrace.data tid,addr,weight,ip '.tid, .data.address // 0, .latency // 0, .at.address'
		expect_equal "$(wc -l <ours) $(<perf.err)" '300 '
		perf script -i dstrace.data -F ip,sym,iregs >seen
		expect_match seen 'BX:0xb0 +CX:0x12b .*SP:0x5b .*R15:0x115'
	done
}

test_perf_reports() {
	compose 3
	perf report -i dstrace.data --stdio >out
	expect_match out "Samples: 300 +of event 'loads'"
	expect_match out '100.00% +events +events +\[\.\] (do_rounds|load_cold)'
	perf mem report -i dstrace.data --stdio --sort mem,tlb >out
	expect_match out ' 10 +L2 (or L2 )?hit +L1 or L2 hit'
	expect_match out ' 9 +(Local RAM or )?RAM hit +L2 miss|Local RAM hit +L2 miss'
}

test_text() {
	compose 3
	dstrace show >out
	expect_match out '^thread 10 \(events\):$'
	expect_match out '^  do_rounds\+0x[0-9a-f]+ +events\.c:[0-9]+ +1\.000001030 s  loads  cold_array\+0x100000  4 cycles  L2 hit$'
	expect_match out ' 27 cycles  RAM hit, snoop hit, TLB miss$'
	expect_match out 'gap \(throttled\)'
	expect_no_match out 'before|rcx'
	dstrace show --last 1 --registers >out
	expect_match out ' rbx 0+b0 +rcx 0+12b '
	expect_match out ' r15 0+115$'
}

test_next_instruction_is_called_so() {
	compose 1
	dstrace show >out
	expect_equal "$(grep -c '^  before do_rounds' out) $(grep -c 'exact instruction was not' out)" '300 1'
	expect_equal "$(dstrace show --format json | jq -c '[.items[0] | .exact, .time_ns]')" '[false,null]'
}

test_raw_and_last() {
	compose 4
	dstrace show --format raw | uniq -c | awk '{ $1 = $1; print }' >out
	expect_equal "$(<out)" "200 10 0x$ip"$'\n1 10 gap throttled 0\n'"100 10 0x$ip"
	dstrace show --format json --last 150 | jq -c '[.items[].latency | values] | [length, .[0], .[-1]]' >out
	expect_equal "$(<out)" '[150,151,300]'
}

test_cut_and_damaged_files() {
	compose 2
	head -c 30000 dstrace.data >short
	expect_status 1 dstrace show -i short --format raw
	expect_match err 'cut short'
	(($(wc -l <out) > 120)) || fail "only $(wc -l <out) samples are left"
	dd if=/dev/zero of=dstrace.data bs=1 seek=30000 count=300 conv=notrunc status=none
	expect_status 1 dstrace show --format raw
	expect_match err 'damaged at offset'
	(($(wc -l <out) > 120)) || fail "only $(wc -l <out) samples came before the damage"
}

test_unknown_format_is_refused() {
	expect_status 1 compose 9
	expect_match err 'PEBS format 9 is unknown'
}

test_real_recordings() {
	local data=$SHARED/data/perf/perf.data

	[[ -d $SHARED ]] || skip "no recordings from real hardware in $SHARED"
	for name in branch-4.14 hybrid_topology lost_samples-4.4 raw_callgraph_branch-3.4; do
		expect_perf_agrees "$data.$name" tid,ip '.tid, .at.address'
	done
	expect_perf_agrees "$data.weight_struct" tid,addr,weight,ip '.tid, .data.address, .latency, .at.address'
	dstrace show -i "$data.lost_samples-4.4" --format raw >out 2>err
	expect_match out ' gap overflow 1$'
}

run_tests "$@"

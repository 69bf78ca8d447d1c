#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stock perf reads our recordings, and we read those of stock perf.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

BASE=0x55550000

# Two threads and a child that execs take turns. Time stands still, which tests the order.
family() {
	build_sample sample
	build_sample other -O0 -Dtriangle=other_triangle
	branch_lines sample $BASE >sample.lines
	printf 'task 10 10 0\nexec sample\n%s\n' "$(map_line sample $BASE)"
	printf 'task 10 11 1\nfork 10 10\ntask 12 12 0\nfork 10 10\n'
	for task in '10 10 0' '10 11 1' '12 12 0' '10 11 0' '10 10 1'; do
		printf 'task %s\nswitch woken 5\n' "$task"
		cat sample.lines
		printf '%s 0x0\nswitch blocked 0\n' "$(address_of sample main $BASE)"
	done
	printf 'task 12 12 0\nexec other\n%s\n' "$(map_line other $BASE)"
	branch_lines other $BASE
	printf 'exit\nfork 10 10\n'
	cat sample.lines
}

expect_perf_agrees() {
	perf_branches dstrace.data be >theirs
	# As in a file of perf's own, the count of CPUs is written at the close.
	[[ $1 != cut ]] || sed -i '/is missing HEADER_NRCPUS/d' perf.err
	expect_equal "$(cat perf.err)" ""
	dstrace show --format raw >ours || [[ $1 == cut ]]
	expect_same_file ours theirs
}

test_perf_decodes_the_same_branches() {
	family | compose
	expect_perf_agrees whole
}

test_perf_decodes_a_recording_that_was_not_closed() {
	{
		family
		echo die
	} | compose
	expect_perf_agrees cut
}

# perf 7 warns if there is no count, and rejects a CPU beyond it.
test_perf_is_told_of_every_cpu() {
	family | sed 's/^task 10 11 1$/task 10 11 300/' | compose
	expect_perf_agrees whole
	expect_match <(perf report -i dstrace.data --header-only) '^# nrcpus avail : 301$'
}

test_perf_names_the_same_functions() {
	family | compose
	perf script -i dstrace.data --itrace=be -F ip,sym | awk '{ print $2 }' >theirs
	query .from.function >ours
	expect_same_file ours theirs
	expect_match ours other_triangle
}

test_perf_prints_nothing_but_branches() {
	family | compose
	expect_status 0 perf script -i dstrace.data --itrace=be
	expect_equal "$(grep -vc ' branches:u: ' out) $(cat err)" "0 "
	expect_status 0 perf report -i dstrace.data --stdio --header
	expect_match out '% +sample +sample +\[\.\] triangle'
	expect_match out 'cpuid : GenuineIntel,6,60,3'
	expect_no_match out "Samples: [1-9].*dummy"
	expect_equal "$(cat err)" ""
}

test_perf_sees_gaps() {
	printf 'task 1 1 0\nexec a\n0x1 0x0\ngap ring-full 7\ngap switches 0\n0x2 0x0\n' | compose
	perf_branches dstrace.data be >out
	expect_equal "$(sed 's/.*Lost trace data/lost/' out)" $'1 0x1 0x0\nlost\n1 0x2 0x0'
}

test_perf_names_kernel_code() {
	local address

	address=$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)
	[[ $address == ffff* ]] || skip "this kernel hides its addresses"
	printf 'kernel /\ntask 0 0 1\n0x%s 0x0\n' "$address" | compose_cpu_wide
	expect_equal "$(query .from.function)" schedule
	expect_status 0 perf script -i dstrace.data --itrace=be -F ip,sym
	expect_match out ' schedule$'
}

# The small buffer wraps, which makes padding, and overflows.
test_we_read_what_perf_records() {
	local chunks extra

	expect_status 0 dstrace-vm --no-module --append nopti -- \
		perf record --no-buildid-cache --per-thread -m ,32 -e intel_bts//u -o perf.data ls /usr/bin
	expect_status 0 dstrace show -i perf.data --format raw
	perf_branches perf.data b >theirs

	# perf leaves out the last record of each chunk.
	chunks=$(perf report -i perf.data --stats | awk '$1 == "AUXTRACE" { print $3 }')
	grep -v gap out >ours
	diff --minimal ours theirs >differences || true
	expect_no_match differences '^>'
	extra=$(($(wc -l <ours) - $(wc -l <theirs)))
	((extra <= chunks && $(wc -l <theirs) > 10000)) || fail "$extra more branches in $chunks chunks"
	expect_equal "$(grep -c gap out)" "$(perf_branches perf.data e | grep -c 'Lost trace data')"

	dstrace show -i perf.data --format raw --last 5000 | grep -v gap >last
	tail -n 5000 ours >wanted
	expect_same_file last wanted
	query .to.function -i perf.data >names
	expect_match names '^readdir(64)?$'
}

run_tests "$@"

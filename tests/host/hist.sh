#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace hist, judged by counting what dstrace show prints.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# Two processes that have the program at different addresses, and a gap.
record_two() {
	build_sample sample -pie -fPIE
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample 0x10000000
		branch_lines sample 0x10000000
		printf 'repeat 5\ngap 1 7\ntask 20 20 0\nexec sample\n'
		map_line sample 0x20000000
		branch_lines sample 0x20000000 | sed -n '1~2p'
	} | compose
}

# expect_counts KEY ROW_FILTER BRANCH_FILTER [OPTION...]
expect_counts() {
	dstrace hist --by "$1" --format json "${@:4}" >hist.json
	jq -r ".rows[] | \"\\(.count) \\($2)\"" hist.json >rows
	sort -s -k1,1nr --check rows
	sort rows >got
	query "$3" | sort | uniq -c | sed 's/^ *//' | sort >wanted
	expect_same_file got wanted
}

test_counts_are_those_of_show() {
	record_two
	expect_counts function .at.function .from.function
	expect_counts addr .at.offset .from.offset
	expect_counts edge '.from.offset + .to.offset' '.from.offset + .to.offset'
	expect_counts line '.at | .line // .function' '.from | .line // .function'
	expect_equal "$(jq -c '[.total, .gaps, .complete]' hist.json)" "[$(query .tid | wc -l),1,true]"
}

test_filters() {
	record_two
	expect_counts addr .at.offset 'select(.tid == 20) | .from.offset' --tid 20
	expect_counts addr .at.offset '.from | select(.function == "main") | .offset' --function 'ma*n'
	expect_status 0 dstrace hist --object nothing
	expect_match err 'nothing passes the filters'
	expect_status 1 dstrace hist --tid 30
}

test_text() {
	record_two
	expect_status 0 dstrace hist --by edge --top 2
	expect_match out '^[0-9]+ branches by edge, and 1 gap$'
	expect_match out '^ *[0-9]+ +[0-9.]+% #{20}  [a-z_]+.* -> '
	expect_match out '^and [0-9]+ more$'
	expect_equal "$(wc -l <out)" 4
}

test_what_the_counts_lack() {
	printf '%s\n' 'task 10 10 0' 'overwritten 70' '0x1 0x2' 'gap log-full 0' 'task 10 11 0' '0x1 0x2' | compose
	expect_status 0 dstrace hist
	expect_match out '^2 branches by function; the first 70 records were not kept; mappings were lost'
	expect_equal "$(dstrace hist --format json | jq -c '[.overwritten, .gaps, .mappings_lost]')" '[70,0,true]'
	expect_equal "$(dstrace hist --format json --tid 11 | jq .overwritten)" 0
}

test_empty_trace() {
	echo 'task 10 10 0' | compose
	expect_status 0 dstrace hist
	expect_equal "$(<out)" '0 branches by function'
	expect_match err 'no branches were recorded'
	expect_equal "$(dstrace hist --format json | jq -c '[.total, .rows]')" '[0,[]]'
}

test_cut_file() {
	record_two
	truncate -s -700 dstrace.data
	expect_status 1 dstrace hist --format json
	expect_match err 'cut short|damaged'
	expect_equal "$(jq -c '[.total > 0, .complete]' out)" '[true,false]'
	expect_status 1 dstrace hist
	expect_match out '^[0-9]+ branches by .*cut or damaged$'
}

test_names_stay_text() {
	build_sample $'a\e[2J"b'
	record_all_branches $'a\e[2J"b'
	expect_status 0 dstrace hist
	expect_match out 'a\\x1b\[2J"b'
	expect_equal "$(dstrace hist --format json | jq -r '.rows[0].at.object')" "$PWD/"$'a\e[2J"b'
}

test_refusals() {
	local options

	record_two
	for options in '--by file' '--top 0' '--format raw' '--jobs 65' '--decoder xdc' '-b pt' \
		dstrace.data '-i dstrace.data -- true'; do
		# shellcheck disable=SC2086 # several words
		expect_status 2 dstrace hist $options
	done
	expect_status 1 dstrace hist --by data
	expect_match err 'no data addresses'
}

test_samples_agree_with_perf() {
	local file=$SHARED/data/perf/perf.data.weight_struct

	[[ -d $SHARED ]] || skip "no recordings from real hardware in $SHARED"
	perf script -f -i "$file" -F addr,weight 2>perf.err >samples
	expect_status 0 dstrace hist -i "$file" --by data --format json
	jq -r '.rows[] | "\(.count) \(.at.address)"' out | sort >got
	awk '{ n[$1]++ } END { for (a in n) print n[a], "0x" a }' samples | sort >wanted
	expect_same_file got wanted
	jq -r '.latency[] | "\(.count) \(.min)"' out | sort >got
	awk '{ for (m = 1; 2 * m <= $2;) m *= 2; n[m]++ } END { for (m in n) print n[m], m }' samples |
		sort >wanted
	expect_same_file got wanted
	expect_status 1 dstrace hist -i "$file" --by edge
}

test_command() {
	needs_emulation
	dstrace record -b emu -- "$PROGRAMS/calls" 2>err
	dstrace hist >wanted
	rm dstrace.data
	expect_status 0 dstrace hist -b emu -- "$PROGRAMS/calls"
	expect_same_file out wanted
	[[ ! -e dstrace.data ]]
	expect_status 3 dstrace hist -b emu -- sh -c 'exit 3'
	expect_status 125 env TMPDIR=/nowhere dstrace hist -b emu -- true
	expect_match err 'Set TMPDIR'
}

# The command ends only once it has seen its own counts on the screen.
test_command_on_a_terminal() {
	needs_emulation
	echo 'until grep -q "[1-9][0-9]* branches by" screen; do sleep 0.2; done' >waiter
	timeout 300 script -qefc 'dstrace hist -b emu -- sh waiter' screen >/dev/null </dev/null
	(($(grep -c 'branches by function' screen) >= 2))
}

# The pipe fills before its reader starts.
test_command_that_leaves_the_output_non_blocking() {
	needs_emulation
	dstrace hist -b emu --by edge --format json -- \
		perl -e 'use Fcntl; fcntl(STDOUT, F_SETFL, O_NONBLOCK) or die; open(F, ">ended")' |
		{ until [[ -e ended ]]; do sleep 0.1; done && sleep 2 && cat; } >document
	expect_equal "$(jq '.complete and .distinct == (.rows | length) and .distinct > 1000' document)" true
}

run_tests "$@"

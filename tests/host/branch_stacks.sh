#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The branch stacks (LBR) in perf's samples: in show, hist and the AutoFDO export.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# Bits of branch_sample_type, and of an entry's flags.
ANY=8 ANY_CALL=16 CALL_STACK=2048 HW_INDEX=$((1 << 17)) COUNTERS=$((1 << 19))
MISSED=1 PREDICTED=2 IN_TX=4 ABORT=8 CYCLE=16 TYPE=$((1 << 20)) WRONG=$((1 << 24)) NEW_TYPE=$((1 << 26))
KERNEL=0xffffffff81000000

# stacks [FORM...] < SCRIPT
stacks() {
	"$FIXTURES/compose-perf" stacks "$@" >dstrace.data
}

# two_samples EVENT [FORM...]: the second thread's stack has a loop.
two_samples() {
	stacks "${@:2}" <<-EOF
		event $1
		map 0x10000 /absent/app
		map 0x20000 /absent/lib.so
		1 7 0x10050 0x10030/0x10040/$((MISSED + 7 * CYCLE)) $KERNEL/0x10020/$PREDICTED 0/0/$PREDICTED
		1 8 0x20008 0x10090/0x20000 $(printf "0x10030/0x10040/$((PREDICTED + 2 * CYCLE)) %.0s" 1 2 3)
	EOF
}

# expect_lines COMMAND... < WANTED: spaces do not matter.
expect_lines() {
	cat >wanted
	expect_status 0 "$@"
	awk 'NF { $1 = $1; print }' out >seen
	expect_same_file seen wanted
}

test_every_layout_and_form() {
	local all="$((ANY | HW_INDEX | COUNTERS)) read callchain raw" layout

	for layout in $ANY "$ANY read" "$ANY callchain" "$ANY raw" $((ANY | HW_INDEX)) \
		$((ANY | COUNTERS)) "$all" "$all,pipe" "$all,zstd" "$all,pipe,zstd2"; do
		IFS=, read -ra words <<<"$layout"
		two_samples "${words[@]}"
		expect_lines dstrace show --format raw <<-EOF
			7 0x0 0x0 sampled 0 empty
			7 $KERNEL 0x10020 sampled 0 predicted
			7 0x10030 0x10040 sampled 7 mispredicted
			7 0x10050
			8 0x10030 0x10040 sampled 2 predicted
			8 0x10030 0x10040 sampled 2 predicted
			8 0x10030 0x10040 sampled 2 predicted
			8 0x10090 0x20000 sampled 0
			8 0x20008
		EOF
	done
}

test_text_folds_each_stack_by_itself() {
	two_samples $ANY
	dstrace show --fold 2>err | grep -v 'exact instruction' >text
	expect_lines cat text <<-EOF
		thread 7 (first):
		... 2 sampled branches, and 1 empty entry
		[kernel] $KERNEL -> app+0x20
		app+0x30 -> app+0x40 7 cycles, mispredicted
		before app+0x50 0.000000005 s event1
		thread 8 of process 7:
		... 4 sampled branches
		×3 or more
		| app+0x30 -> app+0x40 2 cycles
		app+0x90 -> lib.so+0x0
		before lib.so+0x8 0.000000006 s event1
	EOF
}

test_marks() {
	stacks <<-EOF
		event $((ANY | HW_INDEX))
		1 7 9 7/8/$((15 * TYPE + NEW_TYPE)) 5/6/$((WRONG + TYPE)) 3/4/$((IN_TX + ABORT + MISSED)) 1/2/$((PREDICTED + 65535 * CYCLE + 4 * TYPE + 3 * WRONG))
		1 7 10
	EOF
	dstrace show --format json >out.json
	expect_lines jq -c '.items[] | .at.address, (.branches[] | del(.to) | .from |= .address)' out.json <<-EOF
		"0x9"
		{"sampled":true,"from":"0x1","mispredicted":false,"cycles":65535,"kind":"call"}
		{"sampled":true,"from":"0x3","mispredicted":true,"in_transaction":true,"abort":true}
		{"sampled":true,"from":"0x5","kind":"conditional","wrong_path":true}
		{"sampled":true,"from":"0x7","kind":"data-fault"}
		"0xa"
	EOF
	expect_status 0 dstrace show
	expect_match out ' 65535 or more cycles, call$'
	expect_match out ' wrong-path, conditional$'
	expect_status 0 dstrace hist --by edge
	expect_match out '0x5 -> .*0x6  \(1 on a wrong path\)$'
}

test_filters() {
	two_samples $ANY
	expect_lines dstrace show --format raw --object lib.so <<-EOF
		8 0x10090 0x20000 sampled 0
		8 0x20008
	EOF
	expect_lines dstrace show --format raw --object '[kernel]' <<<"7 $KERNEL 0x10020 sampled 0 predicted"
	expect_equal "$(dstrace show --format raw --tid 8 --last 1 | grep -c sampled)" 4
	expect_equal "$(dstrace hist --by edge --tid 7 --object app --format json 2>err | jq .total)" 2
	expect_equal "$(dstrace show --format json 2>err | jq -c '.items[0].branches[0] | [.empty, .to.object]')" '[true,"[empty]"]'
	dstrace show --format json --object app >out.json 2>err
	expect_equal "$(jq -c '[.items[] | .type, (.branches | length)]' out.json)" '["sample",2,"branch_stack",4]'
}

test_hist() {
	two_samples $ANY
	expect_lines dstrace hist --by edge --top 2 <<-EOF
		7 sampled branches by edge; 1 mispredicted
		4 57.1% #################### app+0x30 -> app+0x40 (1 mispredicted, mean 3.2 cycles)
		1 14.3% ##### app+0x90 -> lib.so+0x0
		and 2 more
	EOF
	dstrace hist --branch-stack --format json >out.json 2>err
	expect_lines jq -c '[.unit, .sampled, .total], (.rows[] | [.at.object, .count, .predicted, .mispredicted, .cycles, .with_cycles])' out.json <<-EOF
		["branches",true,7]
		["/absent/app",5,3,1,13,4]
		["[kernel]",1,1,0,null,null]
		["[empty]",1,null,null,null,null]
	EOF
	expect_equal "$(dstrace hist --format json 2>err | jq -c '[.unit, .sampled, .total]')" '["samples",null,2]'
	expect_status 2 dstrace hist --branch-stack --by data
	stacks <<<$'event 0\n1 7 1'
	expect_status 1 dstrace hist --branch-stack
	expect_match err "no branch stacks.*perf record -b"
}

test_call_stacks_are_no_history() {
	two_samples "$((CALL_STACK | HW_INDEX)) callchain"
	expect_status 0 dstrace show
	expect_match out 'a sampled call stack of 4 calls, outermost first$'
	expect_no_match out 'sampled branch'
	expect_equal "$(dstrace show --format raw | grep -c '^. caller 0x')" 7
	expect_equal "$(dstrace show --format json 2>err | jq -c '[.items[] | .branches, (.callers | length)]')" '[null,3,null,4]'
	expect_status 0 dstrace hist --by edge
	expect_match out '^7 calls on sampled call stacks by edge'
	expect_status 1 dstrace export --format autofdo
	expect_match err "call stacks, and no history.*perf record -b"
}

test_events_of_several_kinds() {
	stacks <<-EOF
		event 0
		event $CALL_STACK
		event $ANY_CALL
		event $ANY
		map 0x10000 /absent/app
		1 7 0x10001
		2 7 0x10002 0x10022/0x10023 0x10020/0x10021
		3 7 0x10003 0x10032/0x10033 0x10030/0x10031
		4 7 0x10004 0x10042/0x10043 0x10040/0x10041
	EOF
	expect_status 0 dstrace hist --by edge
	expect_match out '^4 sampled branches by edge; not every type'
	expect_match err 'call stacks.* not counted'
	expect_status 0 dstrace export --format autofdo
	expect_equal "$(grep -v '^#' out | paste -sd ' ')" '1 41-42:1 4 1:1 2:1 3:1 4:1 2 40->41:1 42->43:1'
}

# Each sample has one reason to leave out an entry. The program replaces perf in an unmarked exec.
test_autofdo() {
	stacks <<-EOF
		event $ANY
		map 0x10000 /absent/perf
		rename app
		map 0x10000 /absent/app
		map 0x20000 /absent/lib.so
		1 7 0x10050 0x10030/0x10040 0x20030/0x10020 0x10010/0x20000 0x10000/0x10008 0/0
		1 7 0x20000 0x10130/0x10140 0x10110/0x10150 0x10100/0x10108
		1 7 0x20000 0x11f00/0x10200 0x11f00/0x10200
		1 7 0x20000 0x10310/0x10300 0x10310/0x10300
		1 7 0x20000 0x10440/0x10450/$WRONG 0x10420/0x10430 0x10400/0x10410
		1 7 0x20000 0x10540/0x10550 0x90000/0x10530 0x10510/0x10520 0x10500/0x10508
		1 7 0x20000 0x20640/0x20650 0x10600/0x10610
	EOF
	expect_status 0 dstrace export --format autofdo
	expect_match out '^# Sampled: the counts are those of 7 branch stacks'
	expect_equal "$(grep -v '^#' out | paste -sd ' ')" "5 8-10:1 20-30:1 108-110:1 300-310:1 410-420:1 1 50:1 \
9 0->8:1 30->40:1 100->108:1 130->140:1 310->300:2 400->410:1 420->430:1 540->550:1 1f00->200:1"
}

# perf makes up the mappings of a running process, and gives them no generation.
test_a_file_mapped_before_and_after_the_start_is_one() {
	local script=("event $ANY" 'map 0x10000 /absent/app 0' 'map 0x20000 /absent/app 33'
		'1 7 0x10001' '1 7 0x20001')

	printf '%s\n' "${script[@]}" | stacks
	expect_status 0 dstrace export --format autofdo --object app
	expect_match out '^1:2$'
	printf '%s\n' "${script[@]}" 'map 0x30000 /absent/app 34' | stacks
	expect_status 1 dstrace export --format autofdo --object app
	expect_match err 'two builds'
}

test_code_is_listed_only_where_it_ran_straight() {
	printf '%s\n' '.globl _start' '_start: jmp 1f' '1: cld' 'jmp 1b' | gcc -nostdlib -static \
		-Wl,-Ttext=0x401000 -x assembler - -o app
	for types in $ANY:2 $ANY_CALL:0 $CALL_STACK:0; do
		stacks <<-EOF
			event ${types%:*}
			map 0x400000 $PWD/app
			1 7 0x401002 0x401003/0x401002 0x401000/0x401002
			1 7 0x401002 0x401003/0x401002 0x401003/0x401002
		EOF
		expect_status 0 dstrace show --asm
		expect_equal "$(grep -c '0x401003  jmp' out) $(grep -c ' cld$' out || :)" "3 ${types#*:}"
	done
}

test_what_needs_an_unbroken_trace_says_so() {
	local command

	two_samples $ANY
	for command in 'show --calls' 'show --stack' 'show --report' 'show --callers f' gdb \
		'export --format '{lcov,folded,perfetto}; do
		# shellcheck disable=SC2086 # several words
		expect_status 1 dstrace $command
		expect_match err 'needs an unbroken trace.*branch stacks miss what ran between'
	done
	expect_status 2 dstrace diff dstrace.data dstrace.data
	expect_match err 'dstrace.data has samples.*unbroken'
}

test_a_stack_longer_than_its_record_is_damage() {
	two_samples $ANY
	python3 - <<-'EOF'
		data = open("dstrace.data", "rb").read()
		entry = (0x10090).to_bytes(8, "little")
		open("dstrace.data", "wb").write(data.replace(b"\4" + bytes(7) + entry, b"\5" + bytes(7) + entry))
	EOF
	expect_status 1 dstrace hist --by edge
	expect_match out '^3 sampled branches.*cut or damaged'
	expect_match err 'damaged at offset'
}

needs_real_files() {
	[[ -r $SHARED/data/perf/perf.data.branch-4.14 ]] || skip "../shared/data/perf is absent"
}

test_real_files_agree_with_perf() {
	local file

	needs_real_files
	for file in "$SHARED"/data/perf/perf.data.{branch-4.14,raw_callgraph_branch-3.4}; do
		perf script -f -i "$file" -F brstack 2>err | awk '{
			for (i = NF; i; i--)
				if (split($i, part, "/") > 5)
					print part[1], part[2], part[6], part[3] ~ /M/
		}' >theirs
		dstrace show -i "$file" --format raw |
			awk '$4 == "sampled" { print $2, $3, $5, $6 == "mispredicted" }' >ours
		expect_same_file ours theirs
		perf report -f -b -n --stdio -i "$file" --sort mispredict 2>err >counts
		expect_equal "$(dstrace hist -i "$file" --by edge --format json 2>err | jq -r '"\(.total) \(.mispredicted)"')" \
			"$(awk '/^ .*%/ { all += $2; missed += $2 * ($3 == "Y") } END { print all, missed }' counts)"
	done
}

test_a_real_file_agrees_with_autofdo() {
	local file=$SHARED/data/perf/perf.data.raw_callgraph_branch-3.4

	needs sample_merger
	needs_real_files
	# It wants a binary, and takes only its name.
	echo 'void _start(void) {}' | gcc -nostdlib -Wl,--build-id=none -x c - -o chrome
	sample_merger --binary=chrome --profile="$file" --output_file=theirs 2>err
	dstrace export -i "$file" --format autofdo --object chrome | grep -v '^#' >ours
	expect_same_file ours theirs
}

run_tests "$@"

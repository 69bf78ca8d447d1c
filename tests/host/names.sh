#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every output gives a thread the name that it had at the time.

# shellcheck source=tests/host/calls.bash
. "$(dirname "$0")/calls.bash"

# record_renamed [ARGUMENT...]
record_renamed() {
	needs_emulation
	gcc -g "$FIXTURES/renamed.c" -o renamed
	expect_status 0 dstrace record -b emu -- ./renamed "$@"
}

# names JQ_CONDITION [SHOW_OPTION...]: how many such items each name has, in order.
names() {
	dstrace show --format json "${@:2}" |
		jq -r ".threads[0].name as \$last | .items[] | select($1) | .thread_name // \$last" | uniq -c | xargs
}

# headed PATTERN: the same for the lines of a text.
headed() {
	awk -v pattern="$1" '/^thread / { name = $3; gsub(/[():]/, "", name) } $0 ~ pattern { print name }' |
		uniq -c | xargs
}

test_json() {
	record_renamed true
	expect_equal "$(names '.to | .function == "step" and .function_offset == "0x0"')" '10 renamed 20 second'
	expect_equal "$(names '.type == "enter" and .at.function == "step"' --calls)" '10 renamed 20 second'
	expect_equal "$(names '.type == "leave" and .at.function == "execve"' --calls | cut -d ' ' -f 2-)" second
	expect_equal "$(dstrace show --last 1 --format json | jq -r '.threads[].name')" true
}

test_an_id_that_is_used_twice() {
	compose <<-END
		task 10 10 0
		exec parent
		task 10 11 0
		fork 10 10
		comm first
		0x1 0x2
		exit
		fork 10 10
		comm second
		0x3 0x4
	END
	expect_equal "$(query .thread_name | xargs)" 'first second'
}

test_call_tree() {
	record_renamed true
	dstrace show --calls >tree
	expect_equal "$(headed ' step ×10 ' <tree) $(headed ' step ×20 ' <tree)" '1 renamed 1 second'
	expect_equal "$(headed ' prctl {' <tree) $(headed '} prctl' <tree)" '1 renamed 1 second'
	expect_equal "$(headed 'unwound' <tree | cut -d ' ' -f 2-)" second
}

test_a_folded_loop_has_one_name() {
	printf '%s\n' 'task 10 10 0' 'exec early' '0x1 0x2' 'repeat 5' 'comm late' '0x1 0x2' 'repeat 7' | compose
	dstrace show --fold >shown
	expect_equal "$(headed '^×5' <shown) $(headed '^×7' <shown)" '1 early 1 late'
}

test_folded_stacks() {
	record_renamed true
	dstrace export --format folded >stacks
	expect_match stacks '^renamed;_start;.*;main;work;step 10$'
	expect_match stacks '^second;_start;.*;main;work;step 20$'
	expect_no_match stacks '^true;.*execv'
	expect_equal "$(awk -F '[; ]' '{ sum[$1] += $NF } END { for (name in sum) print sum[name], name }' stacks |
		sort -k 2 | xargs)" "$(names true)"
}

test_perfetto() {
	needs protoc
	record_renamed true
	dstrace export --format perfetto | protoc --decode_raw >fields
	# A track has its uuid in field 1 and its thread's name in 5. An event has a type, a name and a track.
	awk '$1 == "60" { part = "track" } $1 == "12" { part = "names" } $1 == "11" { part = "event"; name = 0 }
		part == "track" && /^    1:/ { uuid = $2 } part == "track" && $1 == "5:" { thread[uuid] = $2 }
		part == "names" && $1 == "1:" { iid = $2 } part == "names" && $2 == "\"step\"" { step = iid }
		part == "event" && /^    9:/ { type = $2 } part == "event" && /^    10:/ { name = $2 }
		part == "event" && /^    11:/ { open[$2] += (type == 1) - (type == 2); if (step && name == step) print thread[$2] }
		END { for (track in open) if (open[track]) print "unbalanced" }' fields >steps
	expect_equal "$(uniq -c steps | xargs)" '10 renamed 20 second'
}

# The extension's own code prints a recording here, since tracing from GDB needs the module.
test_gdb() {
	record_renamed
	gdb_prints 'path.print_history(100000, False)' >history
	expect_equal "$(grep -A 1 renamed.from history | grep -c prctl) $(grep -c '\[renamed from renamed to second\]' history)" '1 1'
	gdb_prints 'path.print_calls(100000, 100000)' >tree
	expect_equal "$(grep -Eo ' step .*\([0-9]+|renamed from' tree | sed 's/.*(//' | xargs)" '10 renamed from 20'
}

run_tests "$@"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Call stacks and trees, judged by GDB's backtrace and by the programs' sources.

# shellcheck source=tests/host/calls.bash
. "$(dirname "$0")/calls.bash"

# expect_gdb_agrees COMMAND...: on each frame and its line, inlined ones too.
expect_gdb_agrees() {
	gdb -q -batch -nx -ex 'handle SIGUSR1 SIGUSR2 nostop noprint' -ex 'set print frame-arguments none' \
		-ex run -ex backtrace --args "$@" 2>&1 |
		sed -En 's/^#[0-9]+ +(0x[0-9a-f]+ in )?([^ ]+) \(.* at (.*\/)?(.*)$/\2 \4/p' >wanted
	record_crash -- "$@"
	dstrace show --stack | sed -En 's/^  #[0-9]+ +([^ (]+).* ([a-z]+\.cc?:[0-9]+).*/\1 \2/p' |
		sed -n '1,/^main /p' >got
	expect_same_file got wanted
}

test_tail_calls() {
	expect_gdb_agrees "$JOURNEY" tail
	paths --function travel >calls
	expect_line calls 'travel;tail_first;tail_last tail-call return'
	expect_line calls 'travel;tail_first;tail_last;step call return'
	expect_equal "$(grep -cx 'travel;ping;pong tail-call return' calls)" 1000
	expect_no_match calls 'pong.*pong'
}

test_stubs_and_lazy_binding() {
	local options

	for options in -Wl,-z,lazy '-fcf-protection -Wl,-z,lazy,-z,ibtplt' -fno-plt -static '-m32 -Wl,-z,lazy'; do
		# shellcheck disable=SC2086 # several options
		gcc -O2 $options "$FIXTURES/journey.c" -o journey
		record_crash -- ./journey signal
		paths --function travel >calls
		expect_match calls '^travel;take_signal;_*getpid call return$'
		expect_no_match calls '@plt|unwound|resolve[^;]*;_*getpid'
		expect_equal "$(stack)" 'arrive travel main'
	done
}

test_longjmp() {
	expect_gdb_agrees "$JOURNEY" longjmp
	paths --function travel >calls
	expect_line calls 'travel;land;land;land;land;leap call unwound'
	expect_line calls 'travel;land;land;land call unwound'
}

test_exceptions() {
	expect_gdb_agrees "$PROGRAMS/throw"
	paths --function shop::attempt >calls
	expect_line calls 'shop::attempt();shop::rethrow(int);shop::guarded(int);void shop::fail<int>(int) call unwound'
	expect_line calls 'shop::attempt();shop::rethrow(int);shop::guarded(int);shop::Guard::~Guard() call return'
	expect_line calls 'shop::attempt();shop::rethrow(int) call unwound'
}

test_signals() {
	expect_gdb_agrees "$JOURNEY" signal
	paths --function travel >calls
	expect_line calls 'travel;take_signal;kill;handle signal return'
	expect_line calls 'travel;take_signal;kill call return'
	expect_gdb_agrees "$JOURNEY" signal-longjmp
	paths --function travel >calls
	expect_line calls 'travel;take_signal;kill;handle signal unwound'
	record_crash -- "$JOURNEY" in-handler
	expect_equal "$(stack)" 'arrive handle kill take_signal travel main'
}

test_faults_and_traps() {
	local program

	needs_emulation
	for program in signals signals32; do
		expect_status 0 dstrace record -b emu -- "$PROGRAMS/$program" 2
		paths >calls
		expect_equal "$(grep -cx '_start;run;handle signal return' calls)" 6
		expect_equal "$(grep -cx '_start;run;callee call return' calls)" 2
	done
}

test_coroutine() {
	expect_gdb_agrees "$JOURNEY" coroutine
}

test_thunks() {
	gcc -O2 -g -mindirect-branch=thunk -mfunction-return=thunk -fcf-protection=none \
		"$FIXTURES/journey.c" -o journey
	record_crash -- ./journey recursion
	dstrace show --function '__x86_*thunk*' >thunks
	expect_match thunks '__x86_indirect_thunk'
	expect_equal "$(stack | tr ' ' '\n' | uniq -c | xargs)" '1 arrive 101 descend 1 travel 1 main'
	record_crash -- ./journey loop
	expect_match <(dstrace show --function __x86_return_thunk --last 9) __x86_return_thunk
	paths --function travel >calls
	expect_equal "$(grep -cx 'travel;spin;step call return' calls)" 1205
	expect_no_match calls 'thunk|unwound'
}

# The cache would supply the names, from the same build before it was stripped.
test_stripped_program() {
	export DSTRACE_CACHE=off
	strip -o journey "$JOURNEY"
	record_crash -- ./journey signal-longjmp
	dstrace show --stack >shown
	expect_match shown '^  #2 +journey\+0x'
	expect_match shown '^  #3 +__libc_start_call_main'
}

# The dynamic linker ends with a tail call into the program, whose first frames are still open.
test_stripped_program_to_its_end() {
	export DSTRACE_CACHE=off
	needs_emulation
	strip -o journey "$JOURNEY"
	expect_status 0 dstrace record -b emu -- ./journey
	paths >calls
	expect_match calls '^_start;.*;exit;.*;_dl_call_fini;\? tail-call return$'
	expect_no_match calls unwound
	strip -o throw "$PROGRAMS/throw"
	record_crash -- ./throw
	expect_match <(dstrace show --stack) '^  #3 +__libc_start_call_main'
}

test_recursion_beyond_the_limit() {
	expect_gdb_agrees "$JOURNEY" deep
	expect_status 0 dstrace show --calls --function travel --depth 2
	expect_match err 'more than 16384 deep'
	expect_match out ' descend  from journey\.c'
	dstrace show --calls --function descend 2>err | grep -F '(deeper calls not followed)' >marked
	expect_match marked '\[163[0-9]+\] +descend'

	dstrace export --format folded >stacks 2>err
	expect_equal "$(awk -F ';' 'NF > 513 { sub(/ [0-9]+$/, ""); print NF, $NF }' stacks)" '514 [deeper calls]'
	expect_equal "$(awk '{ sum += $NF } END { print sum }' stacks)" "$(dstrace show --format raw | wc -l)"
	dstrace export --format perfetto -o trace 2>err
	expect_match trace '\[deeper calls\]'
}

test_start_in_mid_call() {
	record_crash -- "$JOURNEY" loop
	paths --last 10 >calls
	expect_line calls 'travel;spin unseen return'
	expect_line calls 'travel;spin;step call return'
	expect_line calls 'travel;arrive call unfinished'
}

test_exec_begins_a_new_stack() {
	record_crash -- sh -c "exec $JOURNEY loop"
	dstrace show --stack --format json | jq -r '.items[].frames[].at.function' >names
	expect_equal "$(xargs <names)" 'arrive travel main __libc_start_call_main __libc_start_main _start'
	expect_equal "$(dstrace export --format folded | cut -d ';' -f 1 | uniq | xargs)" 'sh journey'
}

# As in BTS, which has no copy of the kernel's code.
test_kernel_without_code() {
	mkdir -p root/proc
	: >root/proc/modules
	printf 'ffffffff8100%s T %s\n' 0000 _text 0010 outer 0100 middle 0200 inner 0300 __x86_indirect_thunk_rax \
		0400 __x86_return_thunk 0500 asm_sysvec_timer 0600 native_irq_return_iret 0f00 _etext >root/proc/kallsyms
	{
		printf 'kernel root\ntask 10 10 0\n'
		printf '0xffffffff8100%s 0xffffffff8100%s\n' 0020 0100 0110 0300 0300 0307 030b 0400 0400 0200 \
			0208 0500 0510 0600 0600 0208 0210 0400 0400 0115
		printf 'gap 1 5\n0xffffffff81000220 0xffffffff81000130\n'
	} | compose_cpu_wide
	paths >calls
	cat >wanted <<-END
		outer;middle;inner;asm_sysvec_timer;native_irq_return_iret call return
		outer;middle;inner;asm_sysvec_timer interrupt return
		outer;middle;inner call return
		outer;middle call unfinished
		outer unseen unfinished
		middle;inner unseen return
		middle unseen unfinished
	END
	expect_same_file calls wanted

	expect_match <(dstrace show --calls) ' inner \{  \(guessed\)'
	expect_equal "$(dstrace show --calls --format json | jq -r '.items[] | select(.guessed) | .at.function' | xargs)" \
		'middle inner native_irq_return_iret'
	expect_match <(dstrace export --format folded 2>err) ';outer;\[guessed calls\];middle '
	expect_match <(dstrace export --format perfetto 2>err) guessed
}

# whole: whether the stack of each thread has all its callers.
whole() {
	dstrace show --stack --format json | jq '.items[].whole' | xargs
}

test_missing_callers_are_marked() {
	needs_emulation
	# Two threads, and a forked child that goes on with the frames of its parent.
	expect_status 0 dstrace record -b emu -- "$PROGRAMS/parting" good
	expect_equal "$(whole)" 'true true true false'
	expect_equal "$(dstrace show --stack | grep -c 'earlier callers are not in the trace')" 1
	dstrace export --format folded >stacks
	expect_match stacks '^parting;\[unknown callers\];main;check '
	expect_match stacks '^parting;_start;.*;main;check '
	expect_no_match <(gdb_prints 'path.print_calls(1, 1000000)') 'earlier callers'

	record_crash --last 100 --buffer 8k -- "$JOURNEY" loop
	dstrace export --format folded >stacks
	expect_line stacks 'journey;[the start was not kept] 0'
	expect_match stacks '^journey;\[unknown callers\];travel;spin '
	expect_match <(dstrace export --format perfetto 2>err) 'the start was not kept'
	expect_match <(gdb_prints 'path.print_calls(1, 1000000)') 'earlier callers are not in the trace'
	expect_match <(gdb_prints 'path.print_history(1000000, False)') 'earlier branches were not kept'
}

# stack_after SCRIPT_LINE...: of a thread that then takes one branch.
stack_after() {
	printf '%s\n' 'task 10 10 0' "$@" '0x1 0x2' | compose
	whole
}

test_only_lost_branches_break_a_stack() {
	expect_equal "$(stack_after 'exec a')" true
	expect_equal "$(stack_after 'comm attached')" false
	expect_equal "$(stack_after 'exec a' '0x1 0x2' 'gap overflow 1')" false
	expect_match <(dstrace export --format folded 2>err) '^a;\[gap: overflow\] 0$'
	expect_equal "$(stack_after 'exec a' '0x1 0x2' 'gap log-full 0')" true
	dstrace export --format folded >stacks 2>err
	expect_line stacks 'a;[names in doubt];?? 1'
	expect_no_match err 'not counted'

	printf '%s\n' 'task 10 10 0' 'exec a' '0x1 0x2' 'gap overflow 1' | compose
	expect_match <(dstrace show --stack) 'gap \(overflow\)'
}

test_a_landing_in_a_recursion_is_a_guess() {
	gcc -g -x c - -o nested <<-'END'
		#include <setjmp.h>
		jmp_buf places[3];
		void nest(int depth)
		{
			if (depth == 3)
				longjmp(places[0], 1);
			if (!setjmp(places[depth]))
				nest(depth + 1);
			*(volatile int *)0 = 0;
		}
		int main(void) { nest(0); }
	END
	record_crash -- ./nested
	expect_match <(dstrace show --stack) '^  #0 +nest .*\(depth guessed\)$'
	record_crash -- "$PROGRAMS/throw"
	expect_no_match <(dstrace show --stack) guessed
}

test_gdb_shows_a_handler_that_has_no_name() {
	gcc -nostdlib -static -s -x assembler - -o bare <<<'.globl _start; _start: nop; nop; ret; nop; ret'
	printf '%s\n' 'task 10 10 0' 'exec bare' "$(map_line bare)" '0x9000 0x401000' '0x0 0x401001' '0x0 0x401003' | compose
	gdb_prints 'path.print_history(9, False)' >history
	expect_equal "$(awk '/kernel/ { print $4 }' history)" 0x401003
}

test_tree_as_text() {
	record_crash -- "$JOURNEY" loop
	dstrace show --calls --function spin | tail -n 3 |
		sed -E 's/ +from journey\.c:[0-9]+$//; s/^(.{11}) +[0-9.]+ [num]?s  /\1  /; s/^(.{11}) {11}/\1/' >got
	printf '%s\n' '             spin {' '      1,205    step ×1,205' '      3,615  } spin' >wanted
	expect_same_file got wanted
}

test_run_prints_the_stack_and_folds() {
	needs_emulation
	expect_status 139 dstrace run -b emu -- "$JOURNEY" loop
	expect_match err '^  #0 +poke +journey\.c:[0-9]+  \(inlined\)$'
	expect_match err '^  #3 +main '
	expect_line err '×1,205'
	expect_status 139 dstrace run -b emu --switches -- "$JOURNEY" loop
	expect_line err '×1,204'
	expect_equal "$(grep -c '^| ' err) $(grep -c -- ' -> ' err)" '3 20'
	tail -n 2 err >end
	expect_match end '^  travel.* -> arrive '
	expect_match end '^dstrace: thread .* SIGSEGV .* in arrive'

	expect_status 139 dstrace run -b emu -- "$JOURNEY" recursion
	expect_line err '×100'
	expect_match err '^  #104 +main '

	expect_status 139 dstrace run -b emu --last 50 --format raw -- "$JOURNEY" loop
	expect_equal "$(wc -l <err)" 50
	expect_status 0 dstrace run -b emu -- "$JOURNEY"
	expect_no_match err 'call stack'
}

untimed_branches() {
	grep -e ' -> ' | grep -v '^  \[kernel\]' | sed -E 's/ +[0-9]+\.[0-9]{9} s$//'
}

test_folding_loses_no_branch() {
	needs_emulation
	expect_status 0 dstrace record -b emu -- "$PROGRAMS/calls32"
	dstrace show | untimed_branches >wanted
	dstrace show --fold >folded
	expect_match folded '^×'
	perl -CSD -0777 -pe 's/^\x{d7}([\d,]+).*\n((?:\| .*\n)+)/($2 x ($1 =~ tr|,||dr))/gme; s/^\|/ /gm' folded |
		untimed_branches >got
	expect_same_file got wanted
}

test_folded_stacks() {
	record_crash -- "$JOURNEY" loop
	expect_status 0 dstrace export --format folded
	expect_match out '^journey;_start;.*;main;travel;spin;step 1205$'
	expect_equal "$(awk '{ sum += $NF } END { print sum }' out)" "$(dstrace show --format raw | wc -l)"
	expect_equal "$(sed 's/ [0-9]*$//' out | sort | uniq -d)" ''
	"$ROOT/scripts/flame-graph" <out >picture.svg
	expect_match picture.svg '<title>spin: 3615 '
	expect_equal "$(dstrace export --format folded --function spin)" $'journey;spin 2410\njourney;spin;step 1205'
}

# slices: from protoc's text, a line "outer;inner BEGIN END" for each slice.
slices() {
	awk '$1 == "timestamp:" { if ($2 < time) exit 1; time = $2 } $1 == "iid:" { iid = $2 }
		$1 == "name:" && iid { names[iid] = $2; iid = 0 } $1 == "name_iid:" { name = $2 }
		$1 == "type:" { type = $2 } $0 != "}" { next }
		type ~ /BEGIN/ { depth++; path[depth] = path[depth - 1] ";" names[name]; begin[depth] = time }
		type ~ /END/ { print path[depth], begin[depth], time; depth-- } { type = "" }
		END { if (depth) exit 1 }' | tr -d '"'
}

test_perfetto() {
	needs protoc
	record_crash -- "$JOURNEY" loop
	expect_status 0 dstrace export --format perfetto -o trace
	protoc --decode_raw <trace >fields
	expect_no_match fields 'no times: each branch'
	expect_equal "$(grep -cx '    9: 1' fields)" "$(paths | wc -l)"
	expect_equal "$(grep -cx '    9: 2' fields)" "$(paths | wc -l)"

	dstrace export -i "$ROOT/tests/fixtures/emu.data" --format perfetto | protoc --decode_raw >fields
	expect_match fields 'no times: each branch'
}

test_perfetto_by_its_specification() {
	needs protoc
	[[ -r $SHARED/data/perfetto_trace.proto ]] || skip "there is no $SHARED/data/perfetto_trace.proto"
	record_crash -- "$JOURNEY" loop
	dstrace export --format perfetto -o trace
	protoc --decode perfetto.protos.Trace -I "$SHARED/data" perfetto_trace.proto <trace >decoded
	expect_no_match decoded '^ *[0-9]+[: ]'
	expect_match decoded '^ +thread_name: "journey"$'
	expect_match decoded '^ +process_name: "journey"$'
	slices <decoded >calls
	expect_equal "$(grep -c ';main;travel;spin;step ' calls)" 1205
	(($(awk '/;spin / { print $3 - $2 }' calls) >= 2 * 1205)) || fail "spin is shorter than its calls"
}

run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace gdb, on emulated recordings. tests/guest/gdb.sh has those of the hardware.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"
# shellcheck source=tests/replay.bash
. "$ROOT/tests/replay.bash"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

WALK=$ROOT/tests/oracle/walk.py

# crash [OPTION...] -- COMMAND...
crash() {
	needs_emulation
	expect_status 139 dstrace record -b emu "$@"
}

# expect_live PROGRAM <COMMANDS: from main on, they show what they do in a live process.
expect_live() {
	cat >commands
	crash -- "$1"
	gdb "${GDB_OPTIONS[@]}" -batch -x "$WALK" -ex start -x commands "$1" | grep '^at ' >live
	dstrace gdb -- "${GDB_OPTIONS[@]}" -batch -x "$WALK" -ex reverse-continue -ex 'tbreak main' \
		-ex continue -x commands | grep '^at ' >replayed
	expect_same_file replayed live
}

test_forwards_equals_a_live_process() {
	expect_live "$REPLAYED-O0" <<-END
		walk 10 step
		walk 1 finish
		walk 3 next
		break compare
		walk 2 continue
		walk 3 nexti
		walk 60 stepi
	END
}

test_optimised_code_equals_a_live_process() {
	expect_live "$REPLAYED-O2" <<<$'walk 8 step\nwalk 2 next\nwalk 30 stepi'
}

test_32_bit_equals_a_live_process() {
	expect_live "$REPLAYED-32" <<<$'walk 24 step\nwalk 1 finish\nwalk 3 next'
}

test_backwards_is_the_live_path_reversed() {
	crash -- "$REPLAYED-O0"
	gdb "${GDB_OPTIONS[@]}" -batch -x "$WALK" -ex start -ex 'walk 120 stepi' "$REPLAYED-O0" |
		grep '^at ' | tac | tail -n +2 >live
	replay <<-END
		source $WALK
		reverse-continue
		tbreak main
		continue
		stepi 120
		@back
		walk 119 reverse-stepi
	END
	expect_same_file back live
}

test_reverse_step_and_next() {
	crash -- "$REPLAYED-O0"
	replay <<-END
		source $WALK
		break $(line_of 'qsort(numbers')
		reverse-continue
		@over
		walk 3 reverse-next
		continue
		@into
		walk 8 reverse-step
	END
	expect_no_match over factorial
	expect_match over "^at tour:$(line_of 'factorial(i + 2)')\+"
	expect_match into "^at factorial:[^ ]+ factorial:$(line_of '/* recursion */')\+[^ ]+ tour:"
}

test_reverse_finish_of_an_outer_call() {
	crash -- "$REPLAYED-O0"
	replay <<-END
		break replayed.c:$(line_of 'return 1;')
		reverse-continue
		@inner
		bt
		@moves
		delete
		up
		reverse-finish
		@outer
		bt
	END
	expect_equal "$(functions inner)" 'factorial factorial factorial tour main'
	expect_equal "$(functions outer)" 'factorial tour main'
}

test_finish_invents_no_value() {
	crash -- "$REPLAYED-O0"
	replay <<-END
		break replayed.c:$(line_of 'return 1;')
		reverse-continue
		delete
		up
		@finished
		finish
		show values
		bt
	END
	expect_match finished '^Value returned is <unavailable>'
	expect_no_match finished '[$][0-9]+ = '
	expect_equal "$(functions finished)" 'factorial tour main'
}

test_next_over_a_longjmp() {
	crash -- "$REPLAYED-O0" surprises
	replay <<-END
		break replayed.c:$(line_of '	give_up();')
		reverse-continue
		delete
		@forward
		next
		@back
		reverse-next
		bt
	END
	expect_match forward 'A longjmp, .* has left the call'
	expect_match forward 'if \(!setjmp'
	expect_equal "$(functions back)" 'surprises main'
	expect_match back '^[0-9]+\s+give_up\(\);'
}

test_tour() {
	crash -- "$REPLAYED-O0" surprises
	expect_tour dstrace.data
}

test_data_only_at_the_last_moment() {
	crash -- "$REPLAYED-O0"
	replay <<-'END'
		@last
		print local
		print counter
		@before
		reverse-stepi
		print local
		print &local
		print $sp
		up
		info args
		print counter = 1
		@back
		stepi
		print local
	END
	expect_match session 'ends with SIGSEGV at address 0x0'
	expect_equal "$(cut -d= -f2 last | xargs)" '42 <unavailable>'
	expect_equal "$(grep -c ' = <unavailable>$' before)" 5
	expect_no_match before '^[$][0-9]+ = 1$'
	expect_match back ' = 42$'
}

test_core_file() {
	[[ $(</proc/sys/kernel/core_pattern) == core* && $(ulimit -Hc) == unlimited ]] ||
		skip "cores are written elsewhere"
	ulimit -Sc unlimited
	crash -- "$REPLAYED-O0"
	mv core* dump
	replay --core dump <<<$'@values\nprint counter\nprint local\nreverse-stepi\nprint counter'
	expect_equal "$(sed -n 's/^[$]. = //p' values | xargs)" '1234 42 <unavailable>'

	ulimit -Sc 0
	crash -- "$REPLAYED-O0"
	expect_status 1 dstrace gdb --core dump
	expect_match err 'dump is not of the program that was recorded'
	expect_status 1 dstrace gdb --core dstrace.data
	expect_match err 'is no core file'
}

test_smashed_stack() {
	crash -- "$REPLAYED-O0" smash
	replay <<<$'@stack\nbt'
	expect_equal "$(functions stack)" 'crash smash main'
	expect_match stack 'crash \(value=1\)'
}

test_exception_in_a_recursion() {
	cat >thrown.cc <<-'END'
		static int count;
		struct Guard { ~Guard() { count++; } };
		static void descend(int depth) { Guard guard; if (!depth) throw 1; descend(depth - 1); }
		int main() {
			try { descend(2); } catch (int) {}
			return *(volatile int *)0;
		}
	END
	g++ -g -o thrown thrown.cc
	expect_live ./thrown <<<$'break Guard::~Guard\nwalk 3 continue'
}

test_generated_code_and_a_normal_end() {
	emulate 0 -- "$PROGRAMS/jit"
	replay <<-'END'
		@end
		bt
		x/i $pc
		@generated
		while $pc < &pages
		reverse-stepi
		end
		bt
		x/i $pc
	END
	expect_equal "$(functions end)" _start
	expect_match end '^=> .*syscall'
	expect_equal "$(functions generated)" 'pages run_page run _start'
	expect_match generated '^=> .*ret'
}

test_call_through_null() {
	gcc -g -xc -o null - <<<'int main(void) { void (*volatile nothing)(void) = 0; nothing(); }'
	crash -- ./null
	replay <<<$'@end\nbt\n@call\nreverse-stepi\nx/i $pc'
	expect_equal "$(functions end)" '?? main'
	expect_match call '<main\+[0-9]+>:\s+call +\*'
}

test_outer_variables_of_clang() {
	needs clang
	clang -g -o program "$ROOT/tests/programs/replayed.c"
	crash -- ./program
	replay <<<$'reverse-stepi\nup\n@outer\ninfo args'
	expect_equal "$(xargs <outer)" 'argc = <unavailable> argv = <unavailable>'
}

test_callers_from_before_the_recording() {
	crash --last 50 -- "$REPLAYED-O0" work 1000
	replay <<<$'@start\nreverse-continue\nbt'
	expect_match start 'kept nothing earlier'
	[[ $(functions start) == *'work main' ]] || fail "$(<start)"
}

# Longer than what is read at first, and than several chunks.
test_long_trace() {
	crash -- "$REPLAYED-O0" work 100000
	replay <<-END
		@far
		reverse-finish
		break compare
		reverse-continue
		bt
		@back
		delete
		break crash
		continue
		bt
	END
	[[ $(functions far) == *compare\ *\ tour\ main ]] || fail "$(<far)"
	expect_equal "$(functions back)" 'crash main'
}

test_threads() {
	crash -- "$REPLAYED-O0" thread
	replay <<-END
		@threads
		info threads
		@worker
		thread 2
		break factorial
		reverse-continue
		@stacks
		thread apply all -ascending bt
	END
	expect_match threads '^\* 1 .* crash '
	expect_match threads '^  2 '
	expect_match worker '^Thread 2 .* hit Breakpoint 1'
	[[ $(functions stacks) == 'crash main factorial factorial factorial work worker '* ]] ||
		fail "$(<stacks)"
}

test_libraries_at_one_address() {
	local name

	for name in one two; do
		printf 'int %s(void)\n{\n\treturn 1;\n}\nint entry(void) { return %s(); }\n' $name $name >$name.c
		gcc -g -shared -fPIC -o $name.so $name.c
	done
	crash -- "$REPLAYED-O0" plugins "$PWD/one.so" "$PWD/two.so"
	replay <<-END
		set breakpoint pending on
		break one
		break two
		@second
		reverse-continue
		bt
		@first
		reverse-continue
		bt
	END
	expect_equal "$(functions second)" 'two entry use_plugin main'
	expect_equal "$(functions first)" 'one entry use_plugin main'
}

# In BTS, with the branches of factorial(2) taken out.
test_gap() {
	local program=$PWD/program entry

	gcc -g -no-pie -o program "$ROOT/tests/programs/replayed.c"
	crash -- "$program"
	entry=$(address_of program factorial)
	dstrace show --format raw | cut -d' ' -f2- | sed -n "/ $(address_of program main)$/,\$p" |
		awk -v entry="$entry" '$2 == entry && ++calls == 2 { print "gap ring-full 1"; next }
			length($2) > 8 { left = 1 } !left' >branches
	{ echo $'task 10 10 0\nexec program' && map_line program && cat branches; } | compose
	replay <<-END
		@back
		reverse-continue
		bt
		@across
		reverse-step
		bt
		@forward
		next
		@on
		continue
	END
	expect_match back '^Stopped at a gap in the recording \(ring-full\)'
	expect_equal "$(functions back)" 'factorial factorial tour'
	expect_match back '^Backtrace stopped: the recording does not show who called'
	expect_match across 'other side of the gap'
	expect_equal "$(functions across)" 'factorial tour main'
	expect_match forward '^Stopped at a gap'
	expect_match on 'may have run further'
}

test_choice_of_a_program() {
	needs_emulation
	dstrace record -b emu -- sh -c "'$REPLAYED-O0'; exec true" 2>err
	dstrace gdb --list >list
	expect_equal "$(cut -c19- list | xargs -d '\n')" \
		'NAME sh (until its exec) sh (until its exec) replayed-O0 (SIGSEGV) true'
	replay <<<$'@stack\nbt'
	expect_equal "$(functions stack)" 'crash main'
	replay --program 1 <<<$'@file\ninfo inferiors'
	expect_match file "$(realpath "$(command -v sh)")"
	expect_status 1 dstrace gdb --program 5
	expect_match err 'only 4 programs'
	expect_status 1 dstrace gdb --pid 1
	expect_match err 'no process 1;'
}

test_files_that_are_gone() {
	local way

	mkdir -p work "root$PWD" tmp
	cp "$ROOT/tests/programs/replayed.c" work
	(cd work && gcc -g -o program replayed.c && objcopy --only-keep-debug program program.debug &&
		objcopy --strip-all --add-gnu-debuglink=program.debug program)
	crash -- work/program
	dstrace archive --source 2>err
	mv work "root$PWD"
	for way in cache archive sysroot; do
		case $way in
		cache) TMPDIR=$PWD/tmp replay <<<$'@shown\nbt\nlist' ;;
		archive) DSTRACE_CACHE=off replay -i dstrace.archive <<<$'@shown\nbt\nlist' ;;
		sysroot) DSTRACE_CACHE=off replay --sysroot root <<<$'@shown\nbt\nlist' ;;
		esac
		expect_equal "$(functions shown)" 'crash main'
		expect_match shown 'counter = 1234;'
	done
	rmdir tmp
}

test_for_an_editor() {
	crash -- "$REPLAYED-O0"
	gdb "${GDB_OPTIONS[@]}" -q -i=mi >session <<-END
		source $ROOT/tools/gdb/dstrace-replay.py
		-target-select remote | dstrace gdb --serve
		-break-insert compare
		-exec-continue --reverse
		-exec-next
		-stack-list-frames
		-data-evaluate-expression counter
	END
	expect_no_match session '^\^error|Python Exception'
	expect_match session '^\*stopped,reason="breakpoint-hit".*func="compare"'
	expect_match session '^\^done,stack=.*func="compare".*func="tour".*func="main"'
	expect_match session '^\^done,value="<unavailable>"'
}

test_arguments_and_status() {
	crash -- "$REPLAYED-O0"
	expect_status 7 dstrace gdb -- "${GDB_OPTIONS[@]}" -ex 'quit 7'
	expect_status 127 dstrace gdb --gdb ./none
	expect_match err 'cannot run ./none: .* Install GDB'
	expect_status 2 dstrace gdb dstrace.data
	expect_match err 'named with -i'
	expect_status 1 dstrace gdb -i "$ROOT/tests/fixtures/pebs.data"
	expect_match err 'has samples'
}

run_tests "$@"

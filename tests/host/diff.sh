#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace diff finds the lines that tests/programs/parting.c marks.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

SOURCE=$ROOT/tests/programs/parting.c

# record_as NAME [OPTION...] -- COMMAND...
record_as() {
	needs_emulation
	dstrace record -b emu -o "$@" >out 2>err || (($? > 128)) || fail "$(cat err)"
}

# record_modes ARGUMENT...: a recording named after each.
record_modes() {
	for mode; do
		record_as "$mode" -- "$PROGRAMS/parting" "$mode"
	done
}

line_of() {
	grep -n "/\* $1 \*/" "$SOURCE" | cut -d: -f1
}

# verdict JQ_FILTER DIFF_ARGUMENT...: about the foremost thread of runs that differ.
verdict() {
	expect_status 1 dstrace diff --format json "${@:2}"
	jq -r ".threads[0] | $1" out | xargs
}

test_only_own_code_counts() {
	record_modes good
	LD_BIND_NOW=1 record_as long -- "$PROGRAMS/parting" "$(printf 'g%.0s' {1..300})"
	expect_status 0 dstrace diff good long
	expect_match out '^The runs are equal in .*/parting: [0-9]+ branches of 4 threads'
	expect_no_match out Uncertain
	expect_match out "^Left out as the system's runtime: ld-linux-x86-64.so.2, libc.so.6.$"
	verdict .fork.object good long --all >object
	expect_match object '/ld-linux'
	verdict '.a.next.from.object, .a.next.to.object' --object libc good long >object
	expect_match object '/libc.so.6'
	expect_status 0 dstrace diff --all good good
}

test_threads_and_children() {
	local lines where='.number, .outcome, .fork.line, .a.goes_to.line, .b.goes_to.line'

	record_modes good main thread child
	lines="$(line_of fork) $(line_of good) $(line_of bad)"
	expect_equal "$(verdict "$where" good main)" "1 parted $lines"
	expect_equal "$(verdict "$where" good thread)" "3 parted $lines"
	expect_equal "$(verdict "$where" good child)" "4 parted $lines"
	expect_equal "$(jq -c '[.equal, .certain, [.threads[1:][].outcome]]' out)" \
		'[false,true,["equal","equal","equal"]]'
	expect_equal "$(verdict '.context | length, last.to.function' --context 3 good main)" '3 check'

	expect_status 1 dstrace diff main good
	expect_match out "^@ Both reach parting.c:$(line_of fork) in check"
	expect_match out "^- main, thread [0-9]+, goes to parting.c:$(line_of bad) in check"
	expect_match out "^\+ good, thread [0-9]+, goes to parting.c:$(line_of good) in check"
}

test_pointer_into_a_library_and_crash() {
	record_modes good pointer segv
	expect_equal "$(verdict '.fork.line, .a.goes_to.function, .b.goes_to.function' good pointer)" \
		"$(line_of pointer) puts unlink"
	expect_equal "$(verdict '.outcome, .a.goes_to.function, .b.goes_to' good segv)" 'prefix check null'
	expect_status 1 dstrace diff good segv
	expect_match out 'one run is a prefix of the other'
}

test_signal_handlers_are_passed_over() {
	record_as calm -- "$PROGRAMS/covered"
	record_as ticking -- "$PROGRAMS/covered" timer
	expect_status 0 dstrace diff --format json calm ticking
	jq -e '[.threads[].a.handlers] | add == 4' out
	jq -e '[.threads[].b.handlers] | add > 4' out
}

# at_base NAME BASE SED_SCRIPT: a recording of each branch of ./sample, edited.
at_base() {
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample "$2"
		branch_lines sample "$2" | sed "$3"
	} | compose
	mv dstrace.data "$1"
}

# Emulation loads a program at one address every time.
test_bases_gaps_and_lone_threads() {
	build_sample sample -fPIE -pie
	at_base low 0x555555554000 ''
	at_base high 0x5634abcde000 '2{p;s/.* /0x0 /}'
	expect_status 0 dstrace diff low high

	at_base holed 0x5634abcde000 '3s/.*/gap 1 1/'
	expect_equal "$(verdict '.common, .b.gaps' low holed)" '2 1'
	jq -e '.certain == false' out
	expect_status 1 dstrace diff low holed
	expect_match out '^Uncertain: holed has 1 gap'

	at_base crowded 0x5634abcde000 '$ {p;s/^/task 10 11 0\nfork 10 10\n/}'
	expect_equal "$(verdict '.outcome, .a, .b.tid' low crowded)" 'unpaired null 11'

	# A handler that does not return is part of the path.
	at_base diverted 0x5634abcde000 '$ {p;s/.*/0x0 0x5634abcde000\n&/}'
	expect_equal "$(verdict .outcome low diverted)" prefix
}

# build_engine LIBRARY [GCC_OPTION...]: act() takes its path from its argument.
build_engine() {
	gcc -g -shared -fPIC "${@:2}" -x c - -o "$1" <<<'int sink; void act(int n) { if (n > 1) sink = 1; else sink = 2; }'
}

# build_user LIBRARY: ./user passes the number of its arguments to act().
build_user() {
	gcc -g -x c - -x none "./$1" -o user <<<'void act(int); int main(int count) { act(count); }'
}

# files MEMBER DIFF_ARGUMENT...: those of that list, with the reasons.
files() {
	{ dstrace diff --format json "${@:2}" || true; } |
		jq -r ".$1[] | [(.object | sub(\".*/\"; \"\")), .reason // empty] | join(\":\")" | xargs
}

test_libraries_are_compared() {
	build_engine libengine.so
	build_user libengine.so
	record_as one -- ./user
	record_as two -- ./user more
	LD_BIND_NOW=1 FILLER=$(printf 'x%.0s' {1..333}) record_as bound -- ./user
	expect_equal "$(verdict '.object, .fork.function' one two)" "$PWD/libengine.so act"
	expect_equal "$(jq -r '.object, .certain' out | xargs)" "$PWD/user true"
	expect_status 1 dstrace diff one two
	expect_match out '^The runs differ in .*/libengine.so.$'
	expect_match out '^Left out .*libc.so.6'
	expect_status 0 dstrace diff one bound
	expect_match out '^Compared: libengine.so, user.$'
	expect_equal "$(files compared one bound)" 'libengine.so user'
	expect_equal "$(files left_out one two)" 'ld-linux-x86-64.so.2:runtime libc.so.6:runtime'
	expect_status 0 dstrace diff --object user one two
	expect_match out '^Left out by --object: .*libengine.so'
}

test_plugins_children_and_callbacks() {
	build_engine plugin.so
	build_user plugin.so
	gcc -g -x c - -o host <<-'END'
		#include <dlfcn.h>
		#include <stdlib.h>
		static int sink, mode;
		static void leave(void) { if (mode == 'e') sink++; }
		static int order(const void *a, const void *b) { if (mode == 'q') sink++; return 0; }
		int main(int count, char **words)
		{
			int numbers[2];

			mode = *words[1];
			atexit(leave);
			qsort(numbers, 2, sizeof(int), order);
			((void (*)(int))dlsym(dlopen("./plugin.so", RTLD_LAZY), "act"))(mode / 'p' * 2);
		}
	END
	for mode in good exit qsort plugin; do
		record_as $mode -- ./host $mode
	done
	expect_equal "$(verdict .fork.function good exit)" leave
	expect_equal "$(verdict .fork.function good qsort)" order
	expect_equal "$(verdict '.number, .fork.function' good plugin)" '1 act'

	gcc -x c - -o parent <<<'int fork(), wait(), execv(); int main(int c, char **v) { fork() ? wait(0) : execv("user", v); }'
	record_as one -- ./parent
	record_as two -- ./parent more
	expect_equal "$(verdict '.number, .fork.function, .a.thread_name' one two)" '2 act user'
}

test_a_name_does_not_make_a_runtime() {
	build_engine libutil.so.1
	build_user libutil.so.1
	record_as one -- ./user
	record_as two -- ./user more
	expect_equal "$(verdict .fork.function one two)" act

	# A toolchain has its own copy.
	cp "$(gcc -print-file-name=libgcc_s.so.1)" .
	LD_PRELOAD=./libgcc_s.so.1 record_as copy -- ./user
	expect_match <(files left_out copy copy) ' ?libgcc_s.so.1:runtime'
}

test_other_builds_and_missing_files() {
	local flag

	# The two builds differ in the name of a variable, and take the same branches.
	for flag in --build-id --build-id=none; do
		rm -rf old new && mkdir old new
		build_engine old/libengine.so -Wl,$flag -Wl,-soname,libengine.so
		build_engine new/libengine.so -Wl,$flag -Wl,-soname,libengine.so -Dsink=other
		build_user old/libengine.so
		LD_LIBRARY_PATH=old record_as before -- ./user
		LD_LIBRARY_PATH=new record_as after -- ./user
		expect_status 0 dstrace diff before after
		expect_match out '^Different builds.*/new/libengine.so, .*/old/libengine.so'
		expect_status 0 dstrace diff --object user before after
		cp old/libengine.so new
		LD_LIBRARY_PATH=new record_as copied -- ./user
		expect_status 0 dstrace diff before copied
		expect_no_match out Uncertain
	done

	build_sample sample
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample
		printf 'map 0x7000000 0x1000 0 %s\n' "$PWD/gone.so"
		branch_lines sample
		echo 0x7000010 0x7000020
	} | compose
	expect_status 0 dstrace diff dstrace.data dstrace.data
	expect_match out '^Uncertain: .*/gone.so.* is missing'
}

test_a_patched_library_is_another_build() {
	build_engine libengine.so
	build_user libengine.so
	record_as before -- ./user
	# The immediate of "sink = 2".
	perl -0777 -pi -e 's/\xc7\x00\x02\x00\x00\x00/\xc7\x00\x03\x00\x00\x00/ or die' libengine.so
	record_as after -- ./user
	expect_status 0 dstrace diff before after
	expect_match out '^Different builds.*/libengine.so'
}

test_sysroot() {
	export DSTRACE_CACHE=off
	build_engine libengine.so
	build_user libengine.so
	record_as one -- ./user
	mkdir -p "root$PWD"
	mv libengine.so "root$PWD"
	expect_status 0 dstrace diff one one
	expect_match out '^Uncertain: .*/libengine.so is missing'
	expect_status 0 dstrace diff --sysroot root one one
	expect_no_match out Uncertain
}

# generated NAME BASE TARGET: one branch in anonymous memory.
generated() {
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample
		printf 'map %#x 0x2000 0 //anon\n%#x %#x\n' "$2" $(($2 + 16)) $(($2 + $3))
	} | compose
	mv dstrace.data "$1"
}

test_generated_code() {
	build_sample sample
	generated low 0x7000000 0x20
	generated high 0x9000000 0x20
	generated far 0x7000000 0x1020
	expect_status 0 dstrace diff low high
	expect_match out '^Uncertain: \[anonymous\] has no file'
	expect_equal "$(verdict .object low far)" '[anonymous]'
}

test_what_makes_it_uncertain() {
	build_sample sample -fPIE -pie
	at_base whole 0x10000000 ''
	at_base unmapped 0x10000000 '2a gap log-full 0'
	expect_status 0 dstrace diff --format json whole unmapped
	expect_equal "$(jq -c '[.certain, (.threads[0].b | .gaps, .mappings_lost)]' out)" '[false,0,true]'

	# As with -p, which finds the program running.
	{
		printf 'task 10 10 0\ncomm sample\n'
		map_line sample
		branch_lines sample
	} | compose
	expect_status 0 dstrace diff whole dstrace.data
	expect_match out '^Uncertain: dstrace.data began while the program was running'
	expect_no_match out 'Uncertain: whole'

	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample
		branch_lines sample
	} | compose_cpu_wide
	expect_status 0 dstrace diff whole dstrace.data
	expect_match out '^Uncertain: dstrace.data began while'
	expect_match out '^Left out .*\[kernel\]'
}

test_trouble() {
	record_modes good
	record_as end --last 10 -- "$PROGRAMS/covered"
	record_as whole -- "$PROGRAMS/covered"
	expect_status 1 dstrace diff whole end
	expect_match out '^Uncertain: end is a flight recording'
	expect_status 2 dstrace diff good whole
	expect_match err 'the binaries differ'
	expect_status 2 dstrace diff good missing
	expect_match err 'cannot open missing'
	head -c -2000 good >short
	expect_status 2 dstrace diff good short
	expect_status 2 dstrace diff good
	expect_match err 'name two recordings'
}

run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The report of dstrace run and dstrace show --report, under emulation.
# shellcheck disable=SC2016 # for the traced shells
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/corpus/corpus.bash
. "$ROOT/tests/corpus/corpus.bash"

RUN=(dstrace run -b emu)
EACH_TEST=needs_emulation
ulimit -c 0

test_corpus_of_c() {
	expect_corpus c "${RUN[@]}"
}

test_corpus_of_cxx() {
	expect_corpus cc "${RUN[@]}"
}

test_corpus_of_rust() {
	needs_rust_corpus
	expect_corpus rs "${RUN[@]}"
}

test_steps_are_the_lines_that_gdb_steps_through() {
	local next=(-ex next -ex next -ex next -ex next -ex next)

	gdb -q -batch -nx -ex 'break main' -ex run -ex next -ex step "${next[@]}" \
		"$CORPUS/double-free-O0" | awk '/^[0-9]+\t/ && $2 != "}" { print $1 }' >theirs
	expect_status 134 "${RUN[@]}" -- "$CORPUS/double-free-O0"
	# GDB does not stop in the middle of line 20, to which parse() returns.
	steps_of err | grep -v ':20 .*\[to ' | sed -E 's/^[^:]*:([0-9]+) .*/\1/' >ours
	expect_same_file ours theirs
}

test_conditions_and_calls_are_told() {
	expect_status 134 "${RUN[@]}" -- "$CORPUS/double-free-O0"
	steps_of err >steps
	expect_match steps ':9 if \(!strchr.* \[calls strchr; to 10, not 13\]$'
	expect_match steps ':20 if \(parse\(line\)\) \[to 21, not 22\]$'
	expect_equal "$(tail -n 1 steps)" 'double-free.c:22 free(line); [calls free]'
	expect_status 134 "${RUN[@]}" -- "$CORPUS/past-the-end-O0"
	expect_match err 'scores\.at\(i\);.*\[calls std::vector::at\]$'
	expect_status 139 "${RUN[@]}" -- "$CORPUS/null-result-O0"
	expect_match err 'user->age;.*\[SIGSEGV here\]$'
}

test_loops_are_counted_though_their_rounds_differ() {
	expect_status 134 "${RUN[@]}" -- "$CORPUS/stack-smash-O0" 'a b cd efg hijk lmnop qrstu'
	expect_equal "$(grep -A 1 '^×' err | sed -E 's/ +if .*//' | tr -s ' ' | xargs)" '×27 | shout stack-smash.c:11'
}

test_callbacks_and_recursion_are_folded() {
	expect_status 139 "${RUN[@]}" -- "$CORPUS/comparison-O0"
	expect_match err '\[calls qsort\]$'
	expect_equal "$(steps_of err | grep -c 'at fault')" 2
	expect_status 139 "${RUN[@]}" -- "$CORPUS/recursion-O0"
	expect_match err '^×[0-9,]+, recursively$'
	expect_match err 'count_down\(argc \+ 6\);$'
}

test_a_saved_recording_gives_the_same_report() {
	local program

	for program in shutdown-O2 handler-O0 child-O0 gives-up-O2; do
		"${RUN[@]}" -o kept -- "$CORPUS/$program" 2>&1 >/dev/null | sed -n '/^(emulated)/,$p' >live || true
		dstrace show -i kept --report >saved
		expect_same_file saved live
	done
	expect_status 139 dstrace record -b emu -- "$CORPUS/null-result-O0"
	dstrace show --report >saved
	expect_match saved 'user->age;.*\[SIGSEGV here\]$'
	expect_status 2 dstrace show --report --last 5
	expect_match err 'leave out the other options'
}

test_another_thread_shows_where_it_was() {
	expect_status 139 "${RUN[@]}" -- "$CORPUS/shutdown-O0"
	expect_equal "$(grep -c '^thread ' err)" 2
	expect_match err '^  main +shutdown\.c:'
}

test_every_crash_in_a_tree_is_reported() {
	expect_status 0 "${RUN[@]}" -- sh -c 'ls /; $0/divide-O0; $0/divide-O0; date; $0/literal-O2; true' "$CORPUS"
	expect_one_screen err
	steps_of err >steps
	expect_equal "$(grep 'at fault' steps | cut -d : -f 1 | xargs)" 'divide.c literal.c'
	expect_equal "$(sed -n 's/^thread [0-9]* (\(.*\)):$/\1/p' err | xargs)" 'divide-O0 literal-O2'
	expect_match err '^dstrace: likewise thread [0-9]+$'
	expect_match err '^dstrace: process [0-9]+ \(sh\) exited with status 0'
}

test_many_crashes_get_a_line_each() {
	local names=(assert divide double-free literal null-result comparison stack-smash uncaught) name

	expect_status 0 "${RUN[@]}" -- sh -c 'for name; do $0/$name-O0; done >/dev/null 2>&1; true' "$CORPUS" "${names[@]}"
	expect_one_screen err
	for name in "${names[@]}"; do
		expect_match err "^dstrace: thread [0-9]+ \($name-O0\) was killed by SIG"
	done
}

test_success_gets_a_summary() {
	expect_status 0 "${RUN[@]}" -- sh -c 'true | cat; false | cat'
	expect_equal "$(wc -l <err)" 2
	expect_match err '^dstrace: process [0-9]+ \(sh\) exited with status 0; 5 threads ran in 5 processes'
}

test_failure_shows_who_exited() {
	expect_status 3 "${RUN[@]}" -- "$CORPUS/gives-up-O0"
	expect_match err '^  #0 +require +gives-up\.c:10$'
	expect_no_match err say_goodbye' +gives'
	expect_status 1 "${RUN[@]}" -- sh -c 'ls /nowhere; exit 1'
	expect_match err '^dstrace: process [0-9]+ \(ls\) exited with status 2$'
	expect_one_screen err
	expect_status 137 "${RUN[@]}" -- "$PROGRAMS/sigkill"
	expect_match err 'sigkill\.c:[0-9]+ '
	expect_match err '\(sigkill\) was killed by SIGKILL$'
}

test_programs_without_lines_or_names() {
	# The cache would have the names, from the same build in another test.
	export DSTRACE_CACHE=off
	objcopy --strip-debug "$CORPUS/double-free-O0" named
	expect_status 134 "${RUN[@]}" -- ./named
	expect_equal "$(sed -En 's/^ +([a-z]+)\+0x[0-9a-f]+ +\[calls (.*)\]$/\1:\2/p' err | xargs)" \
		'main:strdup main:parse parse:strchr parse:free main:puts main:free'
	objcopy --strip-all named bare
	expect_status 134 "${RUN[@]}" -- ./bare
	expect_equal "$(grep -Ec '^ +bare\+0x[0-9a-f]+ +\[calls free\]$' err)" 2
}

test_names_of_cxx_are_shortened() {
	c++ -x c++ -o names - <<-'END'
		namespace { struct point { int operator()(int) const { return 0; } }; }
		template <class T> struct box { ~box() {} };
		template <class T> bool operator!=(box<T> &, box<T> &) { return 0; }
		template <class T> box<T> *operator<<(box<T> &, int) { return 0; }
		int main() { { box<box<int>> a; a != a; a << 1; point()(1); } __builtin_trap(); }
	END
	expect_status 132 "${RUN[@]}" -- ./names
	expect_equal "$(sed -n 's/.*\[calls \(.*\)]$/\1/p' err | paste -sd ' ')" \
		'operator!= operator<< point::operator() box::~box'
}

test_libraries_that_are_linked_in_are_folded() {
	c++ -g -static "$ROOT/tests/corpus/uncaught.cc" -o static
	expect_status 134 "${RUN[@]}" -- ./static
	expect_equal "$(sed -n '/last steps/,$p' err | grep -c '^ ')" 4
	expect_match err 'at fault +\[calls .*__cxa_throw\]$'
}

test_large_rings_give_way_to_a_limit() {
	expect_status 134 bash -c 'ulimit -f 4096; exec "$@"' - "${RUN[@]}" -- "$CORPUS/assert-O0"
	expect_match err 'at fault'
}

test_steps_that_were_pushed_out_are_said_to_be() {
	expect_status 134 "${RUN[@]}" --buffer 8k -- "$CORPUS/uncaught-O0"
	expect_match err 'its own steps are older than the last [0-9,]+ branches'
}

run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Under the translator a process has its own addresses, /proc, limits and filters, and can be debugged.
# shellcheck disable=SC2016 # for the traced shells to expand

# shellcheck source=tests/host/emu_native.bash
. "$(dirname "$0")/emu_native.bash"

FIXED=(setarch -R env -i "DSTRACE_CACHE=$DSTRACE_CACHE")

needs_fixed_addresses() {
	setarch -R true || skip "address randomisation cannot be turned off here"
}

test_addresses_equal_native() {
	needs_fixed_addresses
	for kind in '' -static -lone 32; do
		expect_as_native "${FIXED[@]}" -- "$PROGRAMS/introspect$kind" start
		expect_match out '\[vdso\]'
	done
	printf '#!%s start\n' "$PROGRAMS/introspect" >script
	chmod +x script
	expect_as_native "${FIXED[@]}" -- env ./script one two
}

test_addresses_are_random() {
	[[ $(</proc/sys/kernel/randomize_va_space) == 2 ]] || skip "addresses are not random here"
	for _ in 1 2 3 4; do
		emulate 0 --last 5 -- "$PROGRAMS/introspect" start
		cat out >>all
	done
	for part in '\[heap' '\[stack' 'r-xp.*introspect' 'r-xp.*ld-linux'; do
		(($(grep -a -- "$part" all | sort -u | wc -l) > 1)) || fail "$part never moved"
	done
}

test_vdso_of_32_bits_is_recorded() {
	emulate 0 --last 1000 -- "$PROGRAMS/sysenter32"
	expect_equal "$(grep -c -- '-> __kernel_vsyscall ' shown)" 10
	expect_no_match shown 'gap|\?\?'
}

test_maps_hide_the_translator() {
	needs_fixed_addresses
	for kind in '' 32; do
		expect_as_native "${FIXED[@]}" -- "$PROGRAMS/introspect$kind" maps
	done
	expect_as_native "${FIXED[@]}" -- sh -c 'cat /proc/$$/maps; true'
}

test_figures_leave_the_translator_out() {
	needs_fixed_addresses
	become_ordinary
	cp "$PROGRAMS"/introspect{,32} .
	for kind in '' 32; do
		expect_as_native "${user[@]}" "${FIXED[@]}" -- ./introspect$kind figures
	done
	expect_as_native "${FIXED[@]}" -- ./introspect figures
}

test_new_child_is_already_its_program() {
	expect_as_native -- "$PROGRAMS/introspect" child
}

test_exe_is_the_program() {
	become_ordinary
	cp "$PROGRAMS"/introspect{,32} .
	ln -s /proc/self/exe link
	for kind in '' 32; do
		expect_as_native -- ./introspect$kind exe
		rm dstrace.data
		expect_as_native "${user[@]}" -- ./introspect$kind exe
	done
	expect_as_native "${user[@]}" -- sh -c 'readlink /proc/$$/exe; ./link -c "echo again"'
	expect_as_native "${user[@]}" -- sh -c 'cp introspect doomed; exec ./doomed exe delete'
	expect_match out 'doomed \(deleted\)'
}

test_names_are_recorded() {
	emulate 0 -- sh -c 'printf written >/proc/self/comm'
	expect_thread written
	emulate 0 -- "$PROGRAMS/antics" rename
	expect_thread other
	expect_thread myself
}

test_code_patched_through_proc() {
	for kind in '' 32; do
		expect_as_native -- "$PROGRAMS/introspect$kind" patch
	done
}

test_limits_are_the_programs() {
	become_ordinary
	cp "$PROGRAMS"/introspect{,32} .
	for limit in -v -d -Sv; do
		expect_as_native "${user[@]}" -- \
			sh -c "ulimit $limit 262144; ./introspect limits; ./introspect32 limits"
		expect_match out '^15 mappings'
	done
	expect_as_native -- sh -c 'ulimit -v 262144; ./introspect limits'
	expect_as_native prlimit --as=1000000000: -- ./introspect limits
}

test_limits_outlast_the_translator() {
	expect_native_output -- \
		sh -c "ulimit -v 262144; $PROGRAMS/confined no-new-code $PROGRAMS/introspect limits"
	expect_native_output -- sh -c "prlimit --pid \$\$ --as=268435456; $PROGRAMS/introspect limits"
}

test_memory_is_locked() {
	needs_fixed_addresses
	become_ordinary
	cp "$PROGRAMS/introspect" .
	for limit in "$(ulimit -l)" 64 0; do
		expect_as_native "${user[@]}" "${FIXED[@]}" -- sh -c "ulimit -l $limit; ./introspect lock"
	done
	expect_as_native "${FIXED[@]}" -- ./introspect lock
}

test_filters_judge_the_program_alone() {
	ulimit -c 0
	for kind in '' 32; do
		expect_as_native -- "$PROGRAMS/confined$kind" bare
		expect_match out 'fork: EMLINK'
		expect_as_native -- "$PROGRAMS/confined$kind" before-exec "$PROGRAMS/confined$kind" mkdir
		expect_match out 'mkdir: EDOM'
		expect_as_native -- "$PROGRAMS/confined$kind" strict
		expect_as_native -- "$PROGRAMS/confined$kind" strict broken
	done
}

# A call that is missing from the list would fail only under a filter, and only on a rare path.
test_filters_pass_the_translators_calls() {
	local lib=$ROOT/tools/lib/emu

	grep -rhoP '\b(sys\(|syscall\(SYS_)\K\w+' "$ROOT/tools/emu" "$lib"/{pool,tracer,ids_ask,program,exec}.c \
		--exclude-dir=attach | grep -vE '^(execve|execveat|mmap2)$' | sort -u >made
	sed -n '/ own_calls\[\]/,/;/p' "$ROOT/tools/emu/calls/seccomp.c" | grep -oP 'SYS_\K\w+' |
		grep -vE '^(restart_syscall|rt_sigreturn)$' | sort >listed
	cmp -s listed made || fail "own_calls in tools/emu/calls/seccomp.c is out of date: $(diff listed made)"
}

test_what_cannot_be_translated_runs_natively() {
	for way in by-address no-clock 'no-new-code echo done'; do
		# shellcheck disable=SC2086 # several words
		expect_native_output -- "$PROGRAMS/confined" $way
		expect_match err 'ran untraced: .*system call'
	done
	expect_native_output "$PROGRAMS/confined" no-new-code -- echo 'done'
}

test_needs_no_ptrace() {
	become_ordinary
	cp "$PROGRAMS/confined" .
	expect_as_native "${user[@]}" ./confined deny-ptrace -- sh -c 'echo one | cat'
	expect_thread cat
}

needs_ptrace() {
	"$PROGRAMS/confined" attach >probe
	grep -q 'in its loop: 1' probe || skip "ptrace is denied here"
}

test_debugger_finds_the_program() {
	needs_ptrace
	for kind in '' 32; do
		expect_native_output -- "$PROGRAMS/confined$kind" attach
		expect_match err 'ran untraced: .*debugs it'
	done
}

test_gdb() {
	needs gdb
	needs_ptrace
	expect_native_output -- sh -c "gdb -nx -batch -ex 'break in_thread' -ex run -ex 'bt 2' \
		--args $PROGRAMS/antics threads 1 | grep -oE '^#.*(in_thread|pass_by)' | sed 's/0x[^ ]*//'"
	expect_match out '^#1 .*pass_by'
}

test_strace() {
	needs strace
	needs_ptrace
	expect_native_output -- strace -o /dev/stdout -e trace=openat,write,exit_group echo traced
}

test_leak_sanitizer() {
	needs_ptrace
	echo 'void *malloc(unsigned long); int main(void) { for (int i = 0; i < 9; i++) malloc(7); }' >leak.c
	gcc -w -fsanitize=leak leak.c -o leak
	expect_native_output -- sh -c './leak 2>&1 | grep -o "SUMMARY: .*Sanitizer"'
}

EACH_TEST=needs_emulation run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A program under the emulated backend behaves as it does alone, and stays traced.
# shellcheck disable=SC2016 # for the traced shells to expand

# shellcheck source=tests/host/emu_native.bash
. "$(dirname "$0")/emu_native.bash"

make_script() {
	printf '%b\n' "$2" >"$1"
	chmod +x "$1"
}

test_arguments_status_and_streams() {
	expect_as_native -- bash -c 'exec -a "-odd, name" sh -c "echo \$0; exit 7"'
	expect_as_native -- printf '[%s]' -h '' 'a,b' --
	expect_as_native -- sh -c 'echo dying; kill -TERM $$'
	echo hello | emulate 0 --last 5 -- cat
	expect_equal "$(cat out)" hello
}

test_wide_swaps_keep_the_flags() {
	local program

	for program in "$PROGRAMS"/wideswap{,32}; do
		expect_status 0 "$program"
		emulate 0 -- "$program"
	done
}

test_environment() {
	local settings=(env -i Z=1 'TWICE=A=b,c=d' 'A= b,' EMPTY=)

	expect_as_native "${settings[@]}" -- env
	expect_as_native "${settings[@]}" -- env env
	expect_as_native "${settings[@]}" -- sort -z /proc/self/environ
	expect_equal "$(wc -l <err)" 1
}

test_preload_acts_on_the_program_alone() {
	emulate 0 -- env LD_PRELOAD=no-such.so true
	expect_equal "$(grep -c 'no-such.so.*cannot be preloaded' err)" 1
	emulate 0 -- env LD_PRELOAD=libz.so.1 grep -c libz /proc/self/maps
}

test_descriptors() {
	expect_as_native -- sh -c 'ls /proc/self/fd' 7</dev/null
	expect_as_native -- "$PROGRAMS/antics" close-and-exec /bin/ls /proc/self/fd 7</dev/null
	expect_thread ls
}

test_own_program_and_name() {
	cp /bin/sh copy
	expect_as_native -- readlink /proc/self/exe
	expect_as_native -- ./copy -c 'cd /; read -r name </proc/$$/comm; echo $name; exec /proc/self/exe -c "echo \$0"'
	expect_as_native -- cat /proc/self/cmdline
}

test_ignored_and_blocked_signals_outlast_execs() {
	expect_as_native env --ignore-signal=HUP --block-signal=USR1 -- \
		env env sh -c 'kill -HUP $$; echo alive'
	expect_as_native env --block-signal=USR1 -- env grep SigBlk /proc/self/status
}

test_scripts() {
	make_script inner '#! /usr/bin/printf  [%s] two \t'
	make_script outer '#!./inner'
	make_script plain 'echo $0 $1'
	expect_as_native -- ./outer a b
	expect_thread outer
	expect_as_native -- env ./outer a b
	expect_as_native -- ./plain a
	expect_as_native env PATH="/no/where::$PATH" -- plain a
	printf 'all:\n\t@./outer made\n' >Makefile
	expect_as_native env -u MAKEFLAGS -u MAKELEVEL -- make
	expect_thread outer
}

test_failed_exec_has_its_errno() {
	make_script orphan '#!/no/such'
	make_script garbage '\x7fELF'
	make_script loop '#!./loop'
	sed 's/ld-linux-x86-64/no-linux-x86-64/' /bin/true >no-loader
	chmod +x no-loader
	touch unexecutable
	for file in missing orphan garbage loop no-loader unexecutable . unexecutable/x; do
		expect_as_native -- "$PROGRAMS/antics" exec ./$file
		expect_match out '^E[A-Z]+$'
	done
	expect_status 127 dstrace run -b emu -- no-such-program
	expect_match err 'no such program in PATH'
	expect_status 126 dstrace run -b emu -- ./unexecutable
}

test_errors_that_are_not_of_the_path() {
	expect_as_native -- "$PROGRAMS/antics" exec-wrongly /bin/true
	expect_match out E2BIG
	cp /bin/true busy
	expect_as_native -- sh -c "exec 7>>busy; exec $PROGRAMS/antics exec ./busy"
}

test_exec_by_descriptor() {
	cp "$PROGRAMS/introspect" program
	make_script script '#!./program name'
	ln -s program link
	expect_as_native -- "$PROGRAMS/antics" exec-at program name
	expect_match out '^/dev/fd/[0-9]+/program program'
	expect_as_native -- "$PROGRAMS/antics" exec-at script
	expect_match out ENOENT
	expect_as_native -- "$PROGRAMS/antics" exec-at link name
	expect_match out ELOOP
}

test_other_ways_to_exec() {
	expect_as_native -- "$PROGRAMS/antics" spawn echo spawned
	expect_thread echo
	expect_as_native -- "$PROGRAMS/antics" exec-from-memory /bin/echo copied
	emulate 0 -- "$PROGRAMS/antics" exec-in-thread /bin/echo replaced
	expect_equal "$(cat out)" replaced
	expect_match shown '-> in_thread '
	expect_no_match shown '\?\?'
	expect_thread echo
	emulate 139 -- sh -c "exec $PROGRAMS/wildjump32"
	expect_match shown 'run\+.*-> \?\? 0xbad0000'
}

test_privileged_program_runs_natively() {
	become_ordinary
	[[ -u /usr/bin/mount ]] || skip "mount is not setuid here"
	expect_status 0 "${user[@]}" "$DSTRACE" record -b emu -- sh -c 'mount --version; /bin/true'
	expect_match out util-linux
	expect_match err 'trace of 1 task ended at an exec that gained privilege'
	dstrace show --format raw >lines
	expect_match lines ' gap privileged '
	expect_thread true
}

test_exec_that_cannot_be_followed_is_a_gap() {
	become_ordinary
	cp "$PROGRAMS/antics" /bin/echo .
	chmod 111 echo
	for way in exec exec-in-thread; do
		expect_status 0 "${user[@]}" "$DSTRACE" record -b emu -- ./antics $way ./echo native
		expect_equal "$(cat out)" native
		expect_match err 'ran untraced: .*unreadable'
		dstrace show --format raw >lines
		expect_match lines ' gap untraced '
	done
}

test_exec_that_drops_privilege_is_followed() {
	((!EUID)) || skip "it needs root"
	expect_as_native -- setpriv --reuid 65534 --inh-caps -all id -u
	expect_thread id
}

test_exec_with_no_descriptors_is_a_gap() {
	expect_native_output -- prlimit --nofile=4 /bin/echo few
	expect_match err "ran untraced: .*'ulimit -n'"
}

test_huge_reservation() {
	expect_as_native -- sh -c "$PROGRAMS/antics reserve; echo \$?"
}

# It fills the smallest ring many times after each wait.
WORK='echo >ready; read -r _ <go; i=0; while [ $i -lt 500 ]; do i=$((i + 1)); done; /bin/echo $i >finished'

test_program_outlives_its_recorder() {
	mkfifo go
	dstrace record -b emu --buffer 8k -- sh -c "$WORK" &
	wait_until test -e ready
	kill -KILL $!
	echo >go
	wait_until grep -qs 500 finished
}

test_child_outlives_the_command() {
	mkfifo go
	for options in --buffer=8k --last=10; do
		rm -f ready finished
		emulate 0 $options -- sh -c "($WORK) & until [ -e ready ]; do :; done"
		echo >go
		wait_until grep -qs 500 finished
	done
}

test_auto_falls_back_and_says_so() {
	[[ ! -e /dev/dstrace ]] || skip "the module is loaded"
	expect_status 0 dstrace run --format raw -- "$PROGRAMS/onebranch"
	expect_equal "$(grep -c '^dstrace' err)" 1
	expect_match err '^dstrace: emulating, because the dstrace module is not loaded'
	for options in '-b bts' --kernel; do
		# shellcheck disable=SC2086 # several words
		expect_status 125 dstrace run $options -- touch ran
		expect_no_match err emulating
	done
	[[ ! -e ran ]]

	expect_status 0 dstrace info
	expect_match out '^emu: +available'
	install -Dt bin "$DSTRACE"
	expect_status 1 bin/dstrace info --format json
	expect_equal "$(jq .backends.emu.available out)" false
}

test_refusals() {
	expect_status 125 dstrace run -b emu --kernel -- true
	expect_match err 'to trace the kernel takes the hardware'
	expect_status 1 dstrace record -b emu -C 0
	expect_match err 'to trace a CPU takes the hardware'
	[[ ! -e dstrace.data ]]
}

test_translator_that_cannot_be_linked() {
	install -Dt bin "$DSTRACE"
	mkdir lib
	head -c 5000 "$ROOT/build/lib/dstrace-emu.so" >lib/dstrace-emu.so
	expect_status 125 bin/dstrace run -b emu -- true
	expect_match err 'dstrace-emu.so is damaged.*install it again'
	sed 's/ZydisDecoderInit/ZydisDecoderOnce/' "$ROOT/build/lib/dstrace-emu.so" >lib/dstrace-emu.so
	expect_status 125 bin/dstrace run -b emu -- true
	expect_match err 'needs ZydisDecoderOnce, which .*libZydis.* does not have'
}

EACH_TEST=needs_emulation run_tests "$@"

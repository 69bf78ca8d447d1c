#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A program under the emulated backend behaves as it does alone, and stays traced.
# shellcheck disable=SC2016 # for the traced shells to expand

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

# expect_as_native [WRAPPER...] -- COMMAND...: the same output and status, with no gap.
expect_as_native() {
	local wrapper=() status=0

	while [[ $1 != -- ]]; do
		wrapper+=("$1")
		shift
	done
	"${wrapper[@]}" env "${@:2}" >native 2>native.err || status=$?
	expect_status $status "${wrapper[@]}" "$ROOT/build/bin/dstrace" record -b emu --last 50 "$@"
	expect_same_file out native
	expect_no_match err 'untraced|privilege|gap|qemu'
}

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
	local settings=(env -i Z=1 QEMU_STRACE=1 'QEMU_SET_ENV=A=b,c=d' G_SLICE=help 'A= b,' EMPTY=)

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

# Sets $user to a wrapper that runs the copy in this folder without privilege.
become_ordinary() {
	mkdir -p 'a, b/bin' 'a, b/lib'
	cp "$ROOT/build/bin/dstrace" 'a, b/bin'
	cp "$ROOT/build/lib/dstrace-emu.so" 'a, b/lib'
	chmod -R a+rwX .
	user=()
	((EUID)) || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
}

test_privileged_program_runs_natively() {
	become_ordinary
	[[ -u /usr/bin/mount ]] || skip "mount is not setuid here"
	expect_status 0 "${user[@]}" 'a, b/bin/dstrace' record -b emu -- sh -c 'mount --version; /bin/true'
	expect_match out util-linux
	expect_match err 'trace of 1 task ended at an exec that gained privilege'
	dstrace show --format raw >lines
	expect_match lines ' gap privileged '
	expect_thread true
}

test_exec_that_cannot_be_followed_is_a_gap() {
	mkdir only-64
	ln -s "$(command -v qemu-x86_64)" only-64
	for way in exec exec-in-thread; do
		expect_status 0 env PATH="$PWD/only-64" "$ROOT/build/bin/dstrace" record -b emu -- \
			"$PROGRAMS/antics" $way "$PROGRAMS/loops32"
		expect_match err 'ran untraced: .*qemu-i386'
		dstrace show --format raw >lines
		expect_match lines ' gap untraced '
	done
}

test_huge_reservation_fails_instead_of_using_up_memory() {
	"$PROGRAMS/antics" reserve
	# Should the guard break, QEMU runs into this limit and not the machine's.
	ulimit -d 1000000
	emulate 1 --last 5 -- "$PROGRAMS/antics" reserve
	expect_equal "$(wc -l <err)" 1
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
	expect_status 1 env PATH=/no/where "$ROOT/build/bin/dstrace" info --format json
	expect_equal "$(jq .backends.emu.available out)" false
}

test_refusals() {
	expect_status 125 dstrace run -b emu --kernel -- true
	expect_match err 'to trace the kernel takes the hardware'
	expect_status 1 dstrace record -b emu -C 0
	expect_match err 'to trace a CPU takes the hardware'
	expect_status 1 dstrace record -b emu -p $$
	expect_match err 'cannot join a running process'
	[[ ! -e dstrace.data ]]

	expect_status 125 env PATH="$PWD" "$ROOT/build/bin/dstrace" run -b emu -- /bin/true
	expect_match err 'package qemu-user.*no qemu-x86_64 in PATH'
	cp /bin/true qemu-x86_64
	expect_status 125 env PATH="$PWD" "$ROOT/build/bin/dstrace" run -b emu -- /bin/true
	expect_match err 'needs QEMU 7.2.*is another version'
}

EACH_TEST=needs_emulation run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# How dstrace-vm refuses, fails and ends.
# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"

in_guest() {
	load_msr
	poke-cpu rdmsr 0x1a0 >misc-enable
	grep -m 1 '^flags' /proc/cpuinfo >flags
	insmod warn.ko
}

build_warning_module() {
	echo 'obj-m := warn.o' >Kbuild
	cat >warn.c <<-END
		#include <linux/module.h>
		static int warn(void) { return !WARN_ON(1); }
		module_init(warn);
		MODULE_LICENSE("GPL");
	END
	MAKEFLAGS='' make -s -C "$("$ROOT/scripts/fetch-kernel" 6.1)/build" M="$PWD" modules
}

test_kernel_warning_fails_the_run() {
	build_warning_module
	cp warn.ko "$GUEST"
	boot 6.1 --cpu none
	expect_boot_status 125
	expect_match "$GUEST/stderr" 'WARNING: CPU: .*warn\.c'

	# The same boot shows the model "none".
	expect_that stats '.violations == 0'
	expect_match "$GUEST/flags" ' hypervisor '
	expect_no_match "$GUEST/flags" ' (dts|bts|pebs|arch_perfmon) '
	expect_equal $(($(<"$GUEST/misc-enable") & 0x1880)) $((0x1800))
}

# expect_refusal STATUS REGEX ARGUMENT...
expect_refusal() {
	expect_status "$1" dstrace-vm "${@:3}"
	expect_match err "$2"
	[[ ! -s out ]] || fail "unexpected output: $(<out)"
}

test_usage_errors() {
	expect_refusal 2 'no command'
	expect_refusal 2 'no command' --cpu atom --
	expect_refusal 2 "put '--' before" true
	expect_refusal 2 "unknown option '--fast'" --fast -- true
	expect_refusal 2 'needs a value' --stats -- true
	expect_refusal 2 "'pentium' is not available.* haswell" --cpu pentium -- true
	expect_refusal 2 "'5.10' is not available.* 6.12" --kernel=5.10 -- true
	expect_refusal 2 "'slow' is not available.* nowrap" --fault slow -- true
	expect_refusal 2 "'odd' is not available.* either-ring" --quirk odd -- true
	expect_refusal 2 'whole seconds' --timeout 0 -- true
	expect_refusal 2 'pentium-m has no 64-bit mode' --cpu pentium-m --kernel 6.12 -- true
}

test_bad_files() {
	expect_refusal 125 "cannot write 'no/stats'" --no-module --stats no/stats -- true
	expect_refusal 125 'cannot read the kernel image' --image absent -- true
	expect_refusal 125 'cannot read the module' --module absent -- true
	cp /bin/true wide
	expect_refusal 125 'wide is a 64-bit program' --no-module --cpu pentium-m -- ./wide
	echo text >image
	expect_refusal 125 'QEMU failed' --image image -- true
}

test_unknown_qemu_is_refused_with_those_that_work() {
	printf '#!/bin/sh\necho QEMU emulator version 8.2.2\n' >qemu-system-x86_64
	chmod +x qemu-system-x86_64
	PATH=$PWD:$PATH expect_refusal 125 'versions of QEMU: 7.2 10.0 11.1.* is 8.2;' -- true
}

test_timeout() {
	expect_refusal 125 'timed out after 1 s' --no-module --timeout 1 -- sleep 100
}

# eventually COMMAND...
eventually() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || fail "'$*' did not come true"
		sleep 0.1
	done
}

qemu_runs() {
	pgrep -f "^qemu-system.*path=$PWD," >/dev/null
}

qemu_has_gone() {
	! qemu_runs
}

test_qemu_dies_with_the_launcher() {
	local signal

	for signal in TERM KILL; do
		TMPDIR=$PWD dstrace-vm --no-module -- sleep 100 &
		eventually qemu_runs
		kill -$signal $!
		eventually qemu_has_gone
	done
}

test_stats_program_refuses_a_real_cpu() {
	expect_status 1 dstrace-vm-stats
	expect_match err 'not the virtual CPU'
}

run_tests "$@"

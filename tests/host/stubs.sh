#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The names of stubs, wherever they lie, judged by what the program's source calls.

# shellcheck source=tests/matrix/lib.bash
. "$(dirname "$0")/../matrix/lib.bash"

export DSTRACE_CACHE=off

# stubs: those that ran, but for those of the start-up code.
stubs() {
	dstrace hist --object tour --format json | jq -r '.rows[].at.function // empty' |
		sed -n '/^__/d; s/@plt$//p' | sort -u | xargs
}

# expect_stubs IFUNC: the name of the stub of chosen().
expect_stubs() {
	record
	expect_equal "$(stubs | sed -E 's/\+0x[0-9a-f]+//')" \
		"$(printf '%s\n' '(shared)' "$1" _setjmp getppid getuid longjmp qsort strlen | sort | xargs)"
	dstrace export --format folded >stacks
	expect_no_match stacks plt
	expect_no_match stacks '_dl_runtime_resolve[^;]*;(getppid|qsort)'
}

test_each_linker() {
	local linker

	for linker in bfd gold lld mold; do
		build_c gcc $linker -O2 -Wl,-z,lazy
		expect_stubs chosen
		strip tour
		expect_stubs '*ABS*'
	done
}

test_ifuncs_of_a_static_program() {
	build_c gcc bfd -O2 -m32 -static
	record
	stubs | tr ' ' '\n' >names
	expect_match names '^chosen$'
	expect_match names '^strcmp$'
}

test_sections_of_other_names() {
	build_c gcc bfd -O2 -Wl,-z,lazy
	objcopy --rename-section .plt=.first --rename-section .plt.got=.second tour
	expect_stubs chosen
}

test_stubs_amid_other_code() {
	ld.bfd -pie --verbose | sed -n '/^=====/,/^=====/{//!p}' |
		sed -E '/^ *\.plt(\.got)? +:/d; s/^ *\*\(\.text\.hot .*/& *(.plt) *(.iplt) *(.plt.got)/' >script
	build_c gcc bfd -O2 -Wl,-z,lazy,--no-ld-generated-unwind-info -T script
	expect_no_match <(readelf -SW tour) ' \.plt'
	expect_stubs chosen
	strip tour
	expect_stubs '*ABS*'
}

test_no_section_headers() {
	needs llvm-objcopy
	build_c gcc lld -O2 -Wl,-z,lazy,-z,retpolineplt
	llvm-objcopy --strip-sections tour
	expect_stubs '*ABS*'
}

# Even where it is alone in a section, whose name is that of stubs.
test_a_jump_through_the_got_is_a_function() {
	local address

	gcc -O2 -fno-plt -x c - -o tour <<-'END'
		#include <unistd.h>
		__attribute__((noipa, section(".plt.own"))) int only_a_jump(void) { return getppid(); }
		int main(void) { return only_a_jump() < 0; }
	END
	record
	expect_match <(dstrace export --format folded) ';main;only_a_jump;getppid '
	address=$(printf %#x "0x$(nm tour | awk '$3 == "only_a_jump" { print $1 }')")
	strip tour
	record
	expect_match <(dstrace export --format folded) ";tour\\+$address;getppid "
}

test_a_trace_that_begins_in_a_stub() {
	local stub

	build_c gcc bfd -O2 -no-pie -Wl,-z,now
	stub=$(objdump -d tour | sed -n 's/ <getuid@plt>:$//p')
	record --start-on "$stub-$(printf %x $((16#$stub + 1)))"
	expect_match <(dstrace show) '^  getuid@plt .*-> '
	expect_no_match <(dstrace export --format folded) plt
}

# Whoever calls a function first binds it, and diff leaves that out.
test_diff_passes_over_stubs() {
	needs_emulation
	build_c gcc bfd -O2 -Wl,-z,lazy
	objcopy --rename-section .plt=.first tour
	expect_status 0 dstrace record -b emu -o lazy.data -- ./tour
	LD_BIND_NOW=1 expect_status 0 dstrace record -b emu -o now.data -- ./tour
	expect_status 0 dstrace diff lazy.data now.data
}

run_tests "$@"

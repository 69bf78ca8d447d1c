#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debug information in the forms in which it is shipped: split, shared, compressed and reduced.

# shellcheck source=tests/host/debug_info.bash
. "$(dirname "$0")/debug_info.bash"

# try_split COMPILER [OPTION...]
try_split() {
	build "$@" -gsplit-dwarf
	expect_plain_answers
}

# try_package PACKER: after try_split. The cache would have the .dwo files.
try_package() {
	"$1" -o p.dwp start.dwo outer.dwo
	rm -r ./*.dwo cache
	expect_plain_answers
	rm p.dwp
}

test_split_by_gcc() {
	learn gcc
	try_split gcc -gdwarf-5
	expect_stop 'wrapper#2'
	expect_stop outer.c:6
	try_split gcc -gdwarf-5 -gdwarf64
	try_split gcc -gdwarf-4
	needs dwp
	try_package dwp
}

test_split_in_32_bits() {
	learn gcc -m32
	try_split gcc -m32 -gdwarf-5
	try_split gcc -m32 -gdwarf-4
}

test_split_by_clang() {
	needs clang llvm-dwp
	learn clang
	try_split clang -gdwarf-5
	try_package llvm-dwp
	try_split clang -gdwarf-4 -fsplit-dwarf-inlining
	try_package llvm-dwp
	try_split clang -mllvm -minimize-addr-in-v5=Ranges
	build clang -gsplit-dwarf=single
	expect_plain_answers
}

test_split_by_rustc() {
	local kind

	needs rustc
	cat >p.rs <<-'EOF'
		#![no_std]
		#![no_main]
		#[panic_handler]
		fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
		#[inline(always)]
		fn wrapper(to: *mut u8) { unsafe { to.write_volatile(1) } }
		#[no_mangle]
		extern "C" fn _start() { wrapper(8 as *mut u8) }
	EOF
	touch -d '1 hour ago' p.rs
	for kind in packed unpacked; do
		rustc -g -O -Cpanic=abort -Csplit-debuginfo=$kind -Crelocation-model=static \
			-Clink-args='-nostdlib -static' p.rs 2>err || skip "rustc fails: $(head -n 1 err)"
		record
		rm -f p.dwp ./*.dwo
		expect_status 0 dstrace show --report
		expect_match out '^  #[0-9] +p::wrapper.* p.rs:6 +\(inlined\)'
		expect_match out '^  #[0-9] +_start +p.rs:8'
		expect_no_match err 'debug information'
	done
}

test_split_files_that_have_moved() {
	export DSTRACE_CACHE=off
	build gcc -gsplit-dwarf
	record
	mkdir -p "root$PWD"
	mv p ./*.dwo "root$PWD"
	expect_stack --sysroot root

	mkdir elsewhere
	mv "root$PWD"/* elsewhere
	cd elsewhere
	record
	expect_stack
}

test_split_files_are_kept() {
	local packs

	for packs in false true; do
		build gcc -gdwarf-4 -gsplit-dwarf -frandom-seed=$packs
		! $packs || { needs dwp && dwp -e p && rm ./*.dwo; }
		record
		rm -f p ./*.dwo p.dwp
		expect_stack
		expect_status 0 dstrace archive -o archive
		rm -r cache
		expect_stack -i archive
	done
}

test_split_sources_are_kept() {
	build gcc -gsplit-dwarf
	record
	sed -i 's/count--/edited/' outer.c
	dstrace show --source >out 2>err
	expect_match out 'count--'
}

test_split_file_is_kept_once_it_is_there() {
	build gcc -gsplit-dwarf
	mv outer.dwo away
	record
	mv away outer.dwo
	record
	rm outer.dwo
	expect_stack
}

test_split_file_is_missing_or_damaged() {
	export DSTRACE_CACHE=off
	build gcc -gsplit-dwarf
	record
	damage outer.dwo .debug_info.dwo
	expect_warning 'cannot read .*/outer.dwo, which has part of the debug information of .*/p: it is damaged'
	rm ./*.dwo
	expect_warning 'cannot read .*\.dwo, .*: it was not found\. .*put back'
	expect_match out '#0 +boom +start.c:3'
	expect_status 0 dstrace export --format lcov
	expect_equal "$(grep -c 'it was not found' err)" 1
	mkfifo start.dwo outer.dwo
	expect_warning 'it is no ELF file'
}

test_split_file_of_another_build() {
	export DSTRACE_CACHE=off
	build gcc -gsplit-dwarf
	record
	gcc -g -O2 -gsplit-dwarf -Dwrapper=impostor -c outer.c
	expect_warning 'outer.dwo, .*: it is of another build'
	expect_no_match out impostor
}

# clang gives a unit the same id if only its lines have moved.
test_split_file_with_the_same_id() {
	local id

	needs clang
	build clang -gsplit-dwarf
	touch -d '1 minute ago' ./*.dwo p
	id=$(readelf -wi outer.dwo 2>/dev/null | grep 'DWO ID')
	record
	mv dstrace.data before
	sed -i '1s/^/\n\n/' outer.c
	clang -g -O2 -fno-pie -gsplit-dwarf -c outer.c
	expect_equal "$(readelf -wi outer.dwo 2>/dev/null | grep 'DWO ID')" "$id"
	dstrace show -i before --report >out 2>err
	expect_equal "$(stack_in out)" "$STACK"

	rm -r cache
	record
	dstrace archive -o archive 2>err
	for input in dstrace.data archive; do
		expect_status 0 dstrace show --report -i $input
		expect_match err 'outer.dwo, .*: it may be of another build'
		expect_no_match out '#[0-9] .*outer.c:14'
	done
}

# Nor does GCC's id depend on the size of the code.
test_split_file_with_other_sizes() {
	local id

	sed -i 's/count--;/count--; __asm__(PADDING);/' outer.c
	build gcc -O0 -gsplit-dwarf -DPADDING='"nop"'
	id=$(readelf -wi outer.dwo 2>/dev/null | grep 'DWO ID')
	gcc -g -O2 -fno-pie -O0 -gsplit-dwarf -DPADDING='".skip 40, 0x90"' -c outer.c
	expect_equal "$(readelf -wi outer.dwo 2>/dev/null | grep 'DWO ID')" "$id"
	record
	expect_warning 'outer.dwo, .*: it is of another build'
}

test_package_that_is_damaged() {
	needs dwp
	export DSTRACE_CACHE=off
	build gcc -gdwarf-4 -gsplit-dwarf
	dwp -e p
	rm ./*.dwo
	record
	damage p.dwp .debug_cu_index 4
	expect_warning 'cannot read .*/p.dwp, .*: it is damaged'
}

test_stale_package_is_passed_over() {
	needs dwp
	build gcc -gdwarf-4 -gsplit-dwarf -Dwrapper=impostor
	dwp -e p
	build gcc -gdwarf-4 -gsplit-dwarf
	record
	expect_stack
}

test_dwz() {
	needs dwz
	learn gcc
	for link in "-M$PWD/shared.dwz" -r '-r --dwarf-5'; do
		rm -r cache
		build gcc
		# shellcheck disable=SC2086 # several options
		dwz_p $link
		expect_plain_answers
		expect_stop 'wrapper#2'
		record
		rm shared.dwz
		expect_stack
	done
	dstrace archive -o archive 2>err
	rm -r cache
	expect_stack -i archive
}

# As Fedora has it: the link is relative to the debug file, to which the build id's path links.
test_dwz_in_an_installed_tree() {
	local debug=root/usr/lib/debug id

	needs dwz
	export DSTRACE_CACHE=off
	build gcc
	dwz_p -M ../../common/shared
	id=$(build_id p)
	mkdir -p $debug/{.build-id/"${id:0:2}",opt/bin,common}
	objcopy --only-keep-debug --compress-debug-sections=zstd p $debug/opt/bin/p.debug
	ln -s /usr/lib/debug/opt/bin/p.debug "$debug/.build-id/${id:0:2}/${id:2}.debug"
	objcopy --compress-debug-sections=zstd shared.dwz $debug/common/shared
	rm shared.dwz
	strip p
	record
	expect_stack --sysroot root

	id=$(build_id $debug/common/shared)
	mkdir -p "$debug/.build-id/${id:0:2}"
	mv $debug/common/shared "$debug/.build-id/${id:0:2}/${id:2}.debug"
	expect_stack --sysroot root
}

test_dwz_through_a_link_is_kept() {
	needs dwz
	build gcc
	dwz_p -M ../common/shared
	mkdir -p far/{bin,common}
	mv shared.dwz far/common/shared
	objcopy --only-keep-debug p far/bin/real
	ln -s far/bin/real p.debug
	objcopy --strip-all --add-gnu-debuglink=p.debug p
	record
	rm -r far
	expect_stack
}

test_dwz_file_of_another_build() {
	needs dwz
	export DSTRACE_CACHE=off
	build gcc -Dwrapper=wrapper2
	dwz_p -M "$PWD/shared.dwz"
	mv shared.dwz other
	build gcc
	dwz_p -M "$PWD/shared.dwz"
	record
	mv other shared.dwz
	expect_warning 'cannot read .*/shared.dwz, where dwz .*: it is of another build'
	expect_no_match out wrapper2
	rm shared.dwz
	expect_warning 'shared.dwz, where dwz .*: it was not found\. .*install'
	expect_match out '#1 +\?\? '
}

test_compressed_sections() {
	local method

	learn gcc
	mv p whole
	for method in zlib zlib-gnu zstd; do
		rm -r cache
		objcopy --compress-debug-sections=$method whole p
		expect_plain_answers
	done
	for method in zlib-gnu zstd; do
		rm -r cache
		build gcc -gsplit-dwarf
		objcopy --compress-debug-sections=$method outer.dwo
		objcopy --only-keep-debug --compress-debug-sections=$method p p.debug
		objcopy --strip-all --add-gnu-debuglink=p.debug p
		expect_plain_answers
	done
}

test_damaged_sections() {
	export DSTRACE_CACHE=off
	build gcc
	record
	cp p whole
	damage p .debug_line
	expect_warning 'debug information of .*/p is damaged: cannot read a line table.*install it again'
	cp whole p
	damage p .debug_info
	expect_warning 'is damaged: cannot read .debug_info'
	for method in zlib zstd; do
		objcopy --compress-debug-sections=$method whole p
		damage p .debug_info 24
		expect_warning 'is damaged: cannot read .debug_info'
		expect_match out '#0 +boom'
	done
}

test_debug_file_is_cut_short_or_of_another_build() {
	export DSTRACE_CACHE=off
	build gcc -Dwrapper=impostor
	mv p other
	build gcc
	objcopy --only-keep-debug p p.debug
	objcopy --strip-all --add-gnu-debuglink=p.debug p
	record
	truncate -s -500 p.debug
	expect_warning 'cannot use .*/p.debug as the debug file of .*/p: it is damaged'
	mv other p.debug
	expect_warning 'p.debug as the debug file .*: it is of another build'
}

# The trace is too short for any caller, so they come from the copy of the stack.
test_unwinding_with_debug_frame() {
	local where

	build gcc -fno-asynchronous-unwind-tables
	mv p whole
	objcopy --only-keep-debug --compress-debug-sections=zstd whole p.debug
	for where in --compress-debug-sections=zstd '--strip-all --add-gnu-debuglink=p.debug'; do
		rm -rf cache
		# shellcheck disable=SC2086 # several options
		objcopy $where whole p
		expect_status 139 dstrace run -b emu --start-on 'boom#2' -- ./p
		expect_equal "$(stack_in err)" "$STACK"
	done
}

# As Fedora makes it, with only what .dynsym lacks.
test_mini_debug_info() {
	needs xz
	gcc -O2 -fno-pie -nostdlib -fPIE -pie -Wl,-E start.c outer.c -o p
	objcopy --only-keep-debug p whole
	objcopy -S -K hidden whole mini
	xz mini
	strip p
	objcopy --add-section .gnu_debugdata=mini.xz p
	record
	expect_status 0 dstrace show --report
	expect_match out '#0 +boom\+'
	expect_match out '#1 +hidden\+'
	expect_match out '#2 +outer\+'
	expect_stop 'hidden#2'
	record --stop-on hidden
	dstrace show >out
	expect_no_match out boom

	damage p .gnu_debugdata 30
	rm -r cache
	record
	expect_warning 'is damaged: cannot read .gnu_debugdata'
}

test_mini_debug_info_with_lines() {
	needs xz
	build gcc
	objcopy --only-keep-debug p mini
	xz mini
	strip p
	objcopy --add-section .gnu_debugdata=mini.xz p
	record
	expect_stack
}

run_tests "$@"

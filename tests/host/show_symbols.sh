#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The names that dstrace show gives, judged by binutils.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

BASE=0x55550000

# expect_binutils_agree FILE BASE [FILE_WITH_DEBUG_INFO]
expect_binutils_agree() {
	local reference=${3:-$1}

	record_all_branches "$1" "$2"
	query '.to | .function + "+" + .function_offset' 2>err | sed 's/+0x0$//' >ours
	direct_branches "$reference" | cut -d' ' -f3 >theirs
	expect_same_file ours theirs
	expect_match ours '^printf@plt$'
	expect_equal "$(cat err)" ""

	query '.from | "\(.file // "??"):\(.line // "?")"' >ours
	direct_branches "$reference" | cut -d' ' -f1 | addr2line -e "$reference" |
		sed -E 's/ \(discriminator.*//; s/.*:[?0]$/??:?/' >theirs
	expect_same_file ours theirs
	expect_match ours 'sample\.c:[0-9]+$'
}

test_pie() {
	build_sample sample -pie -fPIE
	expect_binutils_agree sample $BASE
}

test_fixed_address() {
	build_sample sample -no-pie
	expect_binutils_agree sample 0
}

test_shared_library() {
	build_sample sample.so -shared -fPIC
	expect_binutils_agree sample.so 0x7f0000000000
}

test_32_bit() {
	build_sample sample -m32 -pie -fPIE
	expect_binutils_agree sample $BASE
	build_sample sample -m32 -no-pie -fno-PIE
	expect_binutils_agree sample 0
}

test_plt_with_endbr() {
	build_sample sample -fcf-protection -Wl,-z,ibtplt,-z,now
	expect_binutils_agree sample $BASE
}

test_no_address_ranges() {
	build_sample full
	objcopy --remove-section .debug_aranges full sample
	expect_binutils_agree sample $BASE full
}

split_debug_info() {
	objcopy --only-keep-debug --compress-debug-sections full sample.debug
	objcopy --strip-all --add-gnu-debuglink sample.debug full sample
}

test_debug_link() {
	for id in sha1 none; do
		build_sample full -Wl,--build-id=$id
		split_debug_info
		expect_binutils_agree sample $BASE full
	done
}

test_debug_file_of_another_build_is_ignored() {
	for id in sha1 none; do
		build_sample full -Wl,--build-id=$id
		split_debug_info
		build_sample sample.debug -O0 -Wl,--build-id=$id
		record_all_branches sample $BASE
		expect_equal "$(query '.from.function, .from.file' | sort -u)" null
	done
}

test_debug_file_by_build_id() {
	local libc address

	libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
	address=0x$(nm -D "$libc" | awk '$3 ~ /^qsort_r@/ { print $1 }')
	addr2line -se "$libc" "$address" >theirs
	grep -q '\.c:' theirs || skip "libc6-dbg is not installed"
	printf 'task 1 1 0\n%s\n0x1 %#x\n' "$(map_line "$libc" $BASE)" $((BASE + address)) | compose
	expect_equal "$(query '.to | "\(.function) \(.line)"')" "qsort_r $(cut -d: -f2 theirs)"
}

test_stripped_program_shows_offsets() {
	build_sample full
	strip full -o sample
	record_all_branches sample $BASE
	dstrace show >out
	expect_match out "^  sample\+0x[0-9a-f]+ +-> sample\+$(address_of full triangle)$"
	expect_match out '> printf@plt +sample$'
}

expect_one_warning_and_no_names() {
	expect_status 0 dstrace show
	expect_equal "$(wc -l <err)" 1
	expect_match err "$1"
	expect_match out '^  sample\+0x[0-9a-f]+ +-> sample\+0x'
	expect_no_match out 'main|triangle|plt|\.c:'
}

test_changed_program() {
	export DSTRACE_CACHE=off
	build_sample sample
	record_all_branches sample $BASE
	build_sample sample -O0
	expect_one_warning_and_no_names '/sample has changed since it was recorded'
}

test_changed_program_without_build_id() {
	export DSTRACE_CACHE=off
	build_sample sample -Wl,--build-id=none
	record_all_branches sample $BASE
	build_sample sample -O0 -Wl,--build-id=none
	expect_one_warning_and_no_names '/sample has changed since it was recorded'
}

test_missing_program() {
	export DSTRACE_CACHE=off
	build_sample sample
	record_all_branches sample $BASE
	rm sample
	expect_one_warning_and_no_names 'cannot read .*/sample: No such file'
	mkfifo sample
	expect_one_warning_and_no_names 'cannot read .*/sample: it is no ELF file'
}

test_mappings_are_those_of_the_time() {
	local one two

	build_sample one.so -shared -fPIC -Dtriangle=in_one
	build_sample two.so -shared -fPIC -Dtriangle=in_two
	one=$(address_of one.so in_one $BASE) two=$(address_of two.so in_two $BASE)
	expect_equal "$one" "$two"
	compose <<-EOF
		task 10 10 0
		exec parent
		0x1 $one
		$(map_line one.so $BASE)
		0x2 $one
		task 11 11 0
		fork 10 10
		task 10 12 0
		fork 10 10
		$(map_line two.so $BASE)
		task 10 10 0
		0x3 $one
		task 11 11 0
		0x4 $one
		exec child
		0x5 $one
		exit
		fork 10 12
		0x6 $one
	EOF
	printf '%s\n' '0x1 null' '0x2 in_one' '0x3 in_two' '0x4 in_one' '0x5 null' '0x6 in_two' >wanted
	query '"\(.from.address) \(.to.function)"' >ours
	expect_same_file ours wanted
	query '"\(.from.address) \(.to.function)"' --last 9 >ours
	expect_same_file ours wanted
}

test_vdso() {
	local offset

	python3 - >vdso.so <<-'EOF'
		import sys
		line = next(line for line in open("/proc/self/maps") if "[vdso]" in line)
		start, end = (int(text, 16) for text in line.split()[0].split("-"))
		with open("/proc/self/mem", "rb") as memory:
		    memory.seek(start)
		    sys.stdout.buffer.write(memory.read(end - start))
	EOF
	offset=0x$(nm -D vdso.so | awk '$3 ~ /^__vdso_time(@|$)/ { print $1 }')
	printf 'task 1 1 0\nmap 0x7ffff0000000 0x2000 0 [vdso]\n0x1 %#x\n' $((0x7ffff0000000 + offset)) |
		compose
	expect_equal "$(query '.to | "\(.object) \(.function)"')" "[vdso] time"

	# Damage to the recording's copy must not become a name.
	LC_ALL=C sed -Ei 's/(__vdso_|\x00)time\x00/\1tame\x00/g' dstrace.data
	expect_status 1 dstrace show
	expect_match err damaged
	expect_no_match out tame
}

test_vdso_of_a_32_bit_process() {
	local pid address range

	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope ||
		skip "Yama keeps a process from reading its sibling"
	gcc -m32 -x c -o waiter - <<-'EOF'
		#include <stdio.h>
		#include <sys/auxv.h>
		int main(void)
		{
			printf("%#lx\n", getauxval(AT_SYSINFO));
			return fflush(stdout) || getchar();
		}
	EOF
	coproc exec ./waiter
	pid=$!
	read -r address <&"${COPROC[0]}" || skip "this kernel runs no 32-bit programs"
	range=$(awk '/\[vdso\]/ { print $1 }' "/proc/$pid/maps")
	compose <<-EOF
		task $pid $pid 0
		map 0x${range%-*} $((0x${range#*-} - 0x${range%-*})) 0 [vdso]
		0x1 $address
	EOF
	kill "$pid"
	expect_equal "$(query .to.function)" __kernel_vsyscall
}

fake_kernel() {
	mkdir -p root/proc
	cat >root/proc/kallsyms <<-EOF
		ffffffff81000000 T _text
		ffffffff81000100 t local_alias
		ffffffff81000100 T schedule
		$(seq 30000 | awk '{ printf "ffffffff81%06x t filler_%d\n", 4096 + 16 * $1, $1 * $1 % 999983 }')
		ffffffff81200000 T _etext
		ffffffff82000000 D jiffies
		ffffffffc0002000 t ext4_read	[ext4]
		ffffffffc0000040 t loop_init	[loop]
	EOF
	cat >root/proc/modules <<-EOF
		ext4 4096 1 - Live 0xffffffffc0002000
		loop 65536 0 - Live 0xffffffffc0000000 (E)
	EOF
}

test_kernel_and_modules() {
	fake_kernel
	compose_cpu_wide <<-EOF
		kernel root
		task 0 0 1
		0xffffffff81000104 0xffffffffc0002010
		0xffffffff81076300 0xffffffffc0000044
		0xffffffffc0000010 0xffffffff82000000
	EOF
	rm -r root
	dstrace show | tr -s ' ' >ours
	cat >wanted <<-EOF
		idle on CPU 1:
		 schedule+0x4 [kernel] -> ext4_read+0x10 [ext4]
		 filler_$((30000 * 30000 % 999983)) [kernel] -> loop_init+0x4 [loop]
		 [loop] 0xffffffffc0000010 -> [kernel] 0xffffffff82000000
	EOF
	expect_same_file ours wanted
}

# A BPF program at 0x2008 ends where the header of a nameless one begins, at 0x2080.
fake_kernel_with_bpf() {
	mkdir -p root/proc
	printf 'ffffffff%s\n' '81000000 T _text' '81200000 T _etext' $'c0002008 t bpf_prog_aa_early\t[bpf]' \
		$'c0005000 t ftrace_trampoline\t[__builtin__ftrace]' \
		$'c0006000 t kprobe_insn_page\t[__builtin__kprobes]' >root/proc/kallsyms
	printf '.fill 128, 1, 0x90; .long 64; .fill 4, 1, 0xcc; .fill 56, 1, 0x90\n' |
		gcc -nostdlib -static -Wl,-e0,-Ttext=0xffffffffc0002000 -x assembler - -o root/proc/kcore
}

kernel_sources() {
	query '.from | "\(.function)+\(.function_offset)\(.object)"' | paste -sd ' '
}

test_code_that_the_kernel_generated_before() {
	fake_kernel_with_bpf
	compose_cpu_wide <<-EOF
		kernel root
		task 0 0 1
		$(printf '0xffffffffc000%s 0xffffffff81000000\n' 2070 2090 5010 6020)
	EOF
	expect_equal "$(kernel_sources)" "bpf_prog_aa_early+0x68[bpf] null+null[kernel] \
ftrace_trampoline+0x10[__builtin__ftrace] kprobe_insn_page+0x20[__builtin__kprobes]"
}

test_kernel_uses_an_address_again() {
	local at=0xffffffffc0002008 branch='task 0 0 1,0xffffffffc0002010 0xffffffff81000000,task -1 -1 0'
	local script="kernel root,time $((1 << 62)),$branch,retired $at 32,loaded $at 32,$branch"

	fake_kernel_with_bpf
	script+=",generated $at 32 bpf_trampoline_7,loaded $at 32,$branch"
	script+=",retired $at 32,generated $at 32 bpf_prog_bb_late,$branch,lost 0 0,$branch"
	tr , '\n' <<<"$script" | compose_cpu_wide
	expect_equal "$(kernel_sources)" "bpf_prog_aa_early+0x8[bpf] null+null[kernel] \
bpf_trampoline_7+0x8[bpf] bpf_prog_bb_late+0x8[bpf] null+null[kernel]"
	# A load that came while the symbols were being read may be in them.
	tr , '\n' <<<"kernel root,time 1,$branch,retired $at 32,loaded $at 32" | compose_cpu_wide
	expect_equal "$(kernel_sources)" 'null+null[kernel]'
}

test_32_bit_kernel() {
	mkdir -p root/proc
	printf '%s\n' 'c1000000 T _text' 'c1000100 T schedule' 'c1200000 T _etext' \
		$'f8002000 t ext4_read\t[ext4]' >root/proc/kallsyms
	echo 'ext4 4096 1 - Live 0xf8002000' >root/proc/modules
	compose_cpu_wide <<-EOF
		kernel root
		task 0 0 1
		0xffffffffc1000104 0xfffffffff8002010
	EOF
	dstrace show >shown
	expect_match shown 'schedule\+0x4 +\[kernel\] +-> ext4_read\+0x10 +\[ext4\]'
}

test_hidden_kernel_addresses() {
	mkdir -p root/proc
	printf '0000000000000000 T %s\n' _text _etext >root/proc/kallsyms
	expect_status 1 compose_cpu_wide <<<"kernel root"
	expect_match err kptr_restrict
}

# The map is named after this test's own process, so it is nobody else's.
test_generated_code_in_memory_that_has_a_path() {
	local path

	MAP=/tmp/perf-$BASHPID.map
	trap 'rm -f "$MAP"' EXIT
	echo '7000 20 compiled' >"$MAP"
	for path in '/anon_hugepage (deleted)' '/dev/zero (deleted)' '/SYSV00000000 (deleted)'; do
		printf 'task %s 1 0\nmap 0x7000 0x1000 0 %s\n0x7001 0x7002\n' "${MAP//[^0-9]/}" "$path" | compose
		expect_equal "$(query .to.function 2>&1)" compiled
	done
}

run_tests "$@"

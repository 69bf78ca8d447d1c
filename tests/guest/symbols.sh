#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Live recordings have the right names, for us and for stock perf.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_libraries_dlopen_and_vdso() {
	expect_status 0 "${RECORD[@]}" -- plugins
	dstrace show >shown
	expect_match shown 'main\+.* plugins\.c:[0-9]+ +-> visit +plugins\.c:'
	expect_match shown '-> _*clock_gettime.* clock_gettime\.c:'
	expect_match shown '-> (__vdso_)?clock_gettime +\[vdso\]'
	expect_no_match shown '\?\?'
	expect_equal "$(awk '$1 ~ /^visit\+/ && $5 ~ /^libz/ { print $4 }' shown | paste -sd ' ')" \
		'zlibVersion ZSTD_versionNumber zlibCompileFlags'
}

# The first is loaded before the trace, and all are gone by its end. PT would have gaps in new code.
test_bpf_programs() {
	start_paced bpf-names early second third
	start_recorder -b bts --kernel -p "$task"
	proceed 3
	expect_exit "$recorder" 0
	dstrace show --function 'bpf_prog_*_*' >shown
	# An interrupt may return to a program's first instruction, which is then a target twice.
	expect_equal "$(sed -En 's/.*-> (bpf_prog_[^ +]*) +\[bpf\].*/\1/p' shown | uniq)" \
		"$(cut -d ' ' -f 2 paced.out)"
}

# expect_moved RETURNS: of the function moved().
expect_moved() {
	dstrace show --function moved >shown
	expect_equal "$(grep -cE '^ +moved\+0x[0-9a-f]+ +movetext\.c:[0-9]+ +-> rounds' shown)" "$1"
}

test_moved_text() {
	local how

	echo 1 >/proc/sys/vm/nr_hugepages
	for how in huge huge-memfd; do
		expect_status 0 "${RECORD[@]}" -- movetext $how
		expect_moved 100
	done
	echo 0 >/proc/sys/vm/nr_hugepages

	start_paced movetext mremap wait
	start_recorder -p "$task"
	proceed 1
	expect_exit "$recorder" 0
	expect_moved 100
}

test_32_bit_vdso() {
	expect_status 0 "${RECORD[@]}" -- sysenter32
	dstrace show >shown
	expect_match shown 'run\+.* sysenter\.c:[0-9]+ +-> .*\[vdso\]'
}

# perf unpacks the vDSO into /tmp, which the guest shares read-only with the host.
perf_script() {
	unshare -m sh -c 'mount -t tmpfs tmpfs /tmp && exec perf script "$@"' - \
		-i dstrace.data --itrace=be "$@"
}

test_perf_reads_the_same_branches() {
	cp "$PROGRAMS/threads" .
	expect_status 0 "${RECORD[@]}" -- ./threads
	perf_script -F tid,ip,addr | awk '{ print $1, "0x" $2, "0x" $4 }' |
		by-thread >branches
	expect_same_file branches "$STEPS/threads"
}

test_perf_finds_the_same_names() {
	cp "$PROGRAMS/plugins" .
	expect_status 0 "${RECORD[@]}" -- ./plugins
	perf_script -F ip,sym,addr >shown
	expect_match shown ' visit$'
	expect_match shown ' ZSTD_versionNumber( |$)'
	expect_match shown ' __vdso_clock_gettime( |$)'
}

run_tests "$@"

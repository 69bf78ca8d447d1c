#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What Processor Trace costs the kernel: MSR accesses at switches, and work for each byte.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu skylake

stock=$(per_switch taskset -c 1 \
	perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -e intel_pt//u)
figure 'MSR accesses per switch out and in, stock intel_pt' "$stock" '>' 0
figure 'MSR accesses per switch out and in, dstrace' \
	"$(per_switch taskset -c 1 dstrace record -b pt --drain-period off)" '<=' "$stock"

# per_interrupt BUFFER: a copy would make this grow with the bytes between interrupts.
per_interrupt() {
	measure dstrace record -b pt --drain-period off --last 100 --buffer "$1" -- loops 16000000
	calculate "$(statistic pmi_instructions) / $(statistic pmis)"
}

small=$(per_interrupt 64k)
figure 'Instructions per PMI, 16 KiB of trace apart' "$small" '>' 0
figure 'Instructions per PMI, 256 KiB apart' "$(per_interrupt 1M)" '<=' "$(calculate "1.1 * $small")"

measure dstrace record -b bts -- loops 1000000
bts=$((24 * $(statistic bts_records)))
measure dstrace record -b pt -- loops 1000000
figure 'Bytes of BTS for each byte of PT' "$(calculate "$bts / $(statistic pt_bytes)")"

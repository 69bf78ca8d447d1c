#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What Processor Trace costs the kernel: MSR accesses at switches, and copying.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu skylake

stock=$(per_switch taskset -c 1 \
	perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -e intel_pt//u)
figure 'MSR accesses per switch out and in, stock intel_pt' "$stock" '>' 0
figure 'MSR accesses per switch out and in, dstrace' \
	"$(per_switch taskset -c 1 dstrace record -b pt --drain-period off)" '<=' "$stock"

# The rest is what the program traces while it looks.
figure 'Percent of a trace that is in the mapped ring before any drain' "$(in-place)" '>=' 90

measure dstrace record -b bts -- loops 1000000
bts=$((24 * $(statistic bts_records)))
measure dstrace record -b pt -- loops 1000000
figure 'Bytes of BTS for each byte of PT' "$(calculate "$bts / $(statistic pt_bytes)")"

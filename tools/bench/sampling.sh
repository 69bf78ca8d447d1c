#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# How often sampling with registers interrupts the program.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu haswell

# interrupts COMMAND...: per 100 samples.
interrupts() {
	measure "$@" -- events 15000
	calculate "100 * $(statistic pmis) / $(statistic pebs_records)"
}

perf=(perf record -q --no-buildid --no-bpf-event --synth=no -m 4M -e instructions:upp -c 210)

figure 'Interrupts per 100 samples with registers' \
	"$(interrupts dstrace record --drain-period off -e instructions -c 210)" '<=' 1
figure 'The same for stock perf' "$(interrupts "${perf[@]}" --intr-regs=ax,bx,cx,dx,si,di,bp,sp,ip,flags,r8,r9,r10,r11,r12,r13,r14,r15)"

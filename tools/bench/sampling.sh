#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# How often sampling with registers interrupts the program.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu haswell

# interrupts LABEL COMMAND...: a context switch drains the buffer too, so the program runs alone.
interrupts() {
	measure taskset -c 0 "${@:2}" -- taskset -c 1 chrt -f 1 events 60000
	figure "$1: samples with registers" "$(statistic pebs_records)" '>=' 4000
	per_100=$(awk "BEGIN { printf \"%.2f\", 100 * $(statistic pmis) / $(statistic pebs_records) }")
}

interrupts dstrace dstrace record --drain-period off -e instructions -c 210
figure '  interrupts per 100' "$per_100" '<=' 1
interrupts 'Stock perf' perf record -q --no-buildid --no-bpf-event --synth=no -m 4M \
	-e instructions:upp -c 210 --intr-regs=ax,bx,cx,dx,si,di,bp,sp,ip,flags,r8,r9,r10,r11,r12,r13,r14,r15
figure '  interrupts per 100' "$per_100"

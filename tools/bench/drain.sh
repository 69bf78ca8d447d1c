#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What it costs to move records from the hardware's buffer to the ring.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu haswell

measure dstrace record -b bts --drain-period off -- loops 2000000
figure 'Records per PMI' "$(calculate "$(statistic bts_records) / $(statistic bts_pmis)")" '>=' 2000
figure 'Instructions per drained record' \
	"$(calculate "$(statistic pmi_instructions) / $(statistic pmi_records)")" '<=' 15
figure 'Records dropped by the hardware' "$(statistic bts_dropped)" == 0

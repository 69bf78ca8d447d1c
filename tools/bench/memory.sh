#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The recorder's memory must not grow with the trace.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu haswell

RING_MIB=4

for millions in 1 10; do
	measure time -f %M -o peak dstrace record -b bts --buffer ${RING_MIB}M -- \
		loops $((millions * 1000000))
	figure "MiB beyond the ring, $millions million branches" \
		"$(calculate "$(<peak) / 1024 - $RING_MIB")" '<=' 64
	figure '  million records in the file' \
		"$(calculate "$(stat -c %s dstrace.data) / 24e6")" '>=' "$millions"
	rm dstrace.data
done

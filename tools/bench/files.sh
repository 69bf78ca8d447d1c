#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What keeping the mapped files costs a recording, and that readers of them stay flat in memory.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

export DSTRACE_CACHE=$SCRATCH/cache

percent() {
	calculate "100 * ($1)"
}

# The writer alone, with the mappings of the command in dstrace.data and no trace.
compose_mappings() {
	"$ROOT/build/tests/compose" mappings.data <script
}

# measure_keeping LABEL COMMAND...
measure_keeping() {
	local record=(dstrace record -b emu --last 1000 -- "${@:2}") off warm cold alone

	rm -rf cache
	cold=$(seconds 1 "${record[@]}")
	warm=$(seconds 5 "${record[@]}")
	off=$(DSTRACE_CACHE=off seconds 5 "${record[@]}")
	dstrace cache --format json | jq -r '"task 10 10 0", "map 4096 4096 0 " + .files[].path' >script
	alone=$(seconds 5 compose_mappings)
	figure "$1, ms to record" "$(calculate "1000 * $warm")"
	figure '  MiB of files' "$(calculate "$(dstrace cache --format json | jq .bytes) / 2 ^ 20")"
	figure '  % more than with the cache off' "$(percent "$warm / $off - 1")" '<=' 10
	figure '  % of a second to identify and look up its files' "$(percent "$alone")" '<=' 10
	figure '  % more with an empty cache' "$(percent "$cold / $warm - 1")"
}

cat /usr/bin/python3 /usr/bin/perl >input
measure_keeping gzip gzip -c input
measure_keeping python3 "$PYTHON" "$ROOT/tools/bench/workload.py" 100
measure_keeping gdb gdb -nx -batch -ex 'python print(1)'

for size in 1 10; do
	head -c $((size * 100000)) input >part
	dstrace record -b emu -o $size.data -- gzip -kf part 2>err
	dstrace archive -i $size.data -o $size.archive 2>err
	for form in data archive; do
		command time -f %M -o peak.$size.$form dstrace show -i $size.$form >/dev/null
	done
	rm $size.{data,archive}
done
for form in data archive; do
	figure "peak MiB of show, from the ${form/data/cache}" "$(calculate "$(<peak.1.$form) / 1024")"
	figure '  MiB more at ten times the length' \
		"$(calculate "($(<peak.10.$form) - $(<peak.1.$form)) / 1024")" '<=' 4
done

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What -z saves and costs, against a plain recording of the same run. Emulation gives PT, and the
# virtual CPU BTS.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

# One run is too short for the clock.
ten_times() {
	for _ in {1..10}; do "$@"; done
}

# against_plain COMMAND...: its time on ./packed over that on ./plain.
against_plain() {
	local plain packed

	plain=$(seconds 3 "$@" -i plain)
	packed=$(seconds 3 "$@" -i packed)
	calculate "$packed / $plain"
}

for name in python3-30 gzip-100; do
	read -ra command < <(workload "${name%-*}" "${name#*-}")
	plain=$(seconds 2 dstrace record -b emu -o plain -- "${command[@]}")
	packed=$(seconds 2 dstrace record -b emu -o packed -z -- "${command[@]}")
	rm ./*.old
	megabytes=$(($(wc -c <plain) / 1000000))
	figure "${name%-*}: MB of a plain recording" $megabytes
	figure '  times smaller with -z' "$(calculate "$(wc -c <plain) / $(wc -c <packed)")" '>=' 2
	figure '  times as long to record' "$(calculate "$packed / $plain")" '<=' 3
	figure '  MB of it that are recorded and compressed in a second' "$(calculate "int($megabytes / $packed)")"
	figure '  times as long for show --last 100' "$(against_plain ten_times dstrace show --last 100)" '<=' 1.2
	figure '  times as long for show --format raw' "$(against_plain dstrace show --format raw)"
	figure '  times as long for hist' "$(against_plain dstrace hist)"
done

read -ra command < <(workload gzip 10)
dstrace record -b emu -o short -z -- "${command[@]}" 2>err
figure 'gzip with -z: times as many branches in the long run' \
	"$(calculate "$(branches packed) / $(branches short)")" '>=' 9
for reader in 'show --format raw' 'show --last 100' 'hist'; do
	read -ra command <<<"$reader"
	figure "  times the peak memory for $reader" \
		"$(calculate "$(peak dstrace "${command[@]}" -i packed) / $(peak dstrace "${command[@]}" -i short)")" '<=' 1.2
done

for name in python3 gzip; do
	read -ra command < <(workload $name 1)
	dstrace-vm -- sh -ec 'dstrace record -b bts -o plain -- "$@"
		dstrace record -b bts -o packed -z -- "$@"' - "${command[@]}" 2>err
	figure "$name with BTS: times smaller with -z" \
		"$(calculate "$(wc -c <plain) / $(wc -c <packed)")" '>=' 10
done

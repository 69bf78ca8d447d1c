#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# No reader's memory may grow with the trace. Emulation gives the PT, and the virtual CPU the BTS.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

export DSTRACE_CACHE=$SCRATCH/cache
BTS_READERS=('show --format raw -i' 'hist --by edge --jobs 4 -i')
# The C library has lines, since Valgrind needs its debug package.
PT_READERS=("${BTS_READERS[@]}" 'show -i' 'show --format json -i' 'show --last 100 -i' 'show --calls -i'
	'show --stack -i' 'show --callers malloc -i' 'hist --by line -i' 'export --format perfetto -i'
	'export --format folded -i' 'export --format lcov --object libc.so.6 -i'
	'export --format autofdo -i' 'archive -o - -i' diff)

# peak_of READER RECORDING
peak_of() {
	local words

	read -ra words <<<"$1"
	[[ $1 != diff ]] || words+=("$2")
	peak dstrace "${words[@]}" "$2"
}

# compare LABEL SHORT LONG READER...
compare() {
	local reader short long

	figure "$1: times as many branches in the long trace" "$(ratio "$(branches "$3")" "$(branches "$2")")" '>=' 10
	for reader in "${@:4}"; do
		short=$(peak_of "$reader" "$2")
		long=$(peak_of "$reader" "$3")
		figure "  MiB for ${reader% -i}" "$long" '<' 256
		figure '    times that for the short one' "$(awk "BEGIN { printf \"%.2f\", $long / $short }")" '<=' 1.2
	done
}

for size in 2 36; do
	read -ra command < <(workload python3 $size)
	dstrace record -b emu -o $size.data -- "${command[@]}" 2>err || { cat err >&2 && exit 1; }
done
compare 'python3, PT' 2.data 36.data "${PT_READERS[@]}"

need_traces gzip-bts-{1,14}
compare 'gzip, BTS' "$TRACES"/gzip-bts-{1,14}.data "${BTS_READERS[@]}"

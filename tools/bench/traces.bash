# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced after lib.bash by the topics that decode. The traces take minutes to record,
# so they are kept, as $TRACES/PROGRAM-KIND-SIZE.data.

TRACES=$ROOT/build/bench/traces
PYTHON=/usr/bin/python3

# The long ones have over 20 million branches, and the short ones 6 to 7 million.
# shellcheck disable=SC2034 # for the topics
LONG_PT=(gzip-pt-14 python3-pt-10) LONG_BTS=(gzip-bts-14 python3-bts-7) SHORT_PT=(gzip-pt-4 python3-pt-1)

# "real" is PT as real CPUs write it, set up as by a fuzzer. The range holds a program that is no PIE.
declare -A RECORD_OPTIONS=(
	[bts]='-b bts'
	[pt]='-b pt'
	[real]='-b pt --pt noretcomp,tsc=0 --range 400000-10000000'
)

# CLOCK=cpu measures time on the CPU, which a busy machine disturbs less.
CLOCK=${CLOCK:-wall}

least() {
	awk 'NR == 1 || $1 < least { least = $1 } END { print least }'
}

# seconds RUNS COMMAND...: the best time. The output is thrown away.
seconds() {
	local TIMEFORMAT='%R %U %S' run

	for ((run = 0; run < $1; run++)); do
		{ time "${@:2}" >/dev/null 2>err; } 2>&1 || { cat err >&2 && exit 1; }
	done | awk -v clock="$CLOCK" '{ print clock == "cpu" ? $2 + $3 : $1 }' | least
}

# branches RECORDING
branches() {
	dstrace hist -i "$1" --format json | jq .total
}

# peak COMMAND...: in MiB.
peak() {
	command time -f %M -o peak "$@" >/dev/null 2>err || { cat err >&2 && exit 1; }
	calculate "$(<peak) / 1024"
}

# workload PROGRAM SIZE: prints a command, after making its input in the current folder.
workload() {
	if [[ $1 == python3 ]]; then
		echo "$PYTHON -S $ROOT/tools/bench/workload.py $2"
	else
		head -c $(($2 * 110000)) <(while cat "${PYTHON/bin/lib}".*/*.py; do :; done) >"text-$2"
		echo "gzip -kf text-$2"
	fi
}

# record_in_guest SCRIPT [OPTION...]
record_in_guest() {
	dstrace-vm --cpu skylake --hardening off --timeout 3600 "${@:2}" -- sh -ec "$1"
}

# need_traces NAME...: records those that are missing, in one boot, or two if some are "real".
need_traces() (
	local name program kind size
	local -A scripts=()

	mkdir -p "$TRACES"
	cd "$TRACES" || exit
	for name; do
		[[ ! -e $name.data ]] || continue
		IFS=- read -r program kind size <<<"$name"
		scripts[${kind/bts/pt}]+="dstrace record ${RECORD_OPTIONS[$kind]} -o $name.new -- $(workload "$program" "$size")
			mv $name.new $name.data;"
	done
	[[ ! ${scripts[pt]-} ]] || record_in_guest "${scripts[pt]}"
	[[ ! ${scripts[real]-} ]] || record_in_guest "${scripts[real]}" --quirk real-pt
	rm -f text-*
)

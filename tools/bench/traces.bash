# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced after lib.bash by the topics that decode. The traces take minutes to record,
# so they are kept, as $TRACES/PROGRAM-BACKEND-SIZE.data.

TRACES=$ROOT/build/bench/traces
PYTHON=/usr/bin/python3

# Each has over 20 million branches.
# shellcheck disable=SC2034 # for the topics
LONG_PT=(gzip-pt-14 python3-pt-10) LONG_BTS=(gzip-bts-14 python3-bts-7)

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

# workload PROGRAM SIZE: prints a command, after making its input in the current folder.
workload() {
	if [[ $1 == python3 ]]; then
		echo "$PYTHON -S $ROOT/tools/bench/workload.py $2"
	else
		head -c $(($2 * 110000)) <(while cat "${PYTHON/bin/lib}".*/*.py; do :; done) >"text-$2"
		echo "gzip -kf text-$2"
	fi
}

# need_traces NAME...: records those that are missing, in one boot.
need_traces() (
	local name program backend size

	mkdir -p "$TRACES"
	cd "$TRACES" || exit
	for name; do
		IFS=- read -r program backend size <<<"$name"
		[[ -e $name.data ]] ||
			echo "dstrace record -b $backend -o $name.new -- $(workload "$program" "$size") && mv $name.new $name.data"
	done >"$SCRATCH/record.sh"
	[[ ! -s $SCRATCH/record.sh ]] ||
		dstrace-vm --cpu skylake --timeout 3600 -- sh -c "set -e; $(<"$SCRATCH/record.sh")"
	rm -f text-*
)

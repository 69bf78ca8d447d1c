#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Traces from real CPUs, in the folder $OUTSIDE: dstrace against libipt, and against the
# libxdc.so that $LIBXDC names. ONLY is a regular expression that chooses among the traces.

# lib.bash leaves this folder.
[[ ! ${OUTSIDE-} ]] || OUTSIDE=$(realpath -m -- "$OUTSIDE")
[[ ! ${LIBXDC-} ]] || LIBXDC=$(realpath -m -- "$LIBXDC")

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tools/bench/traces.bash
. "$ROOT/tools/bench/traces.bash"

LENGTH=30000000
ROUNDS=7
TARGET=1.1
PSB=$(printf '\2\202%.0s' {1..8})
HIST=(dstrace hist --image core --by edge --raw-pt)

die() {
	echo "$*" >&2
	exit 1
}

# reason: why the last driver has failed.
reason() {
	sed -n '$s/^[^:]*: //p' err
}

# traces_of X: the files with a PSB in its folder. If there are several X, those named X.*.
traces_of() {
	local lists=("${1%/*}"/*.addr) prefix=${1%/*}/ file

	((${#lists[@]} == 1)) || prefix=$1.
	for file in "$prefix"*; do
		[[ -f $file && $file != *.addr && $file != *.dump ]] || continue
		! LC_ALL=C grep -qaF "$PSB" "$file" || echo "$file"
	done
}

# repeat TRACE: whole copies of it, to $LENGTH bytes or a little over, as ./long.
repeat() {
	local size bytes

	size=$(wc -c <"$1")
	bytes=$(((LENGTH + size - 1) / size * size))
	cat "$1" >long
	while (($(wc -c <long) < bytes)); do
		cat long long >twice
		mv twice long
	done
	truncate -s $bytes long
}

# count_differences TRACE: lines of the counts and the gaps.
count_differences() {
	"${HIST[@]}" "$1" --top all >fast 2>&1
	"${HIST[@]}" "$1" --top all --decoder libipt >reference 2>&1
	diff fast reference | grep -c '^[<>]' || true
}

# whole_commands X LIBXDC
whole_commands() {
	local libipt ours theirs round

	libipt=$(seconds 1 run-libipt "$1" long)
	rm -f times-*
	for ((round = 0; round < ROUNDS; round++)); do
		seconds 1 "${HIST[@]}" long >>times-ours
		[[ ! $2 ]] || seconds 1 run-libxdc "$2" "$1" long >>times-theirs
	done
	ours=$(least <times-ours)
	figure "  dstrace against libipt, $ours s against $libipt s" "$(ratio "$libipt" "$ours")"
	[[ $2 ]] || return 0
	theirs=$(least <times-theirs)
	figure "  libxdc against libipt, $theirs s" "$(ratio "$libipt" "$theirs")"
	figure '  dstrace against libxdc' "$(ratio "$theirs" "$ours")" '>=' $TARGET
}

# feedback X TRACE LIBXDC
feedback() {
	local inputs bytes gaps ours our_counters theirs their_counters

	if ! time-feedback "$1" core "$2" ${3:+"$3"} >result 2>err; then
		echo "  Feedback is not timed: $(reason)."
		grep -q 'user mode' err || missed=1
		return
	fi
	read -r inputs bytes gaps ours our_counters theirs their_counters <result
	figure "  feedback: mean bytes of $inputs inputs, $gaps with a gap" "$bytes"
	figure "    microseconds an input, for $our_counters counters" "$ours"
	[[ $3 ]] || return 0
	figure "    the same of libxdc, for $their_counters counters" "$theirs"
	figure '    dstrace against libxdc' "$(ratio "$theirs" "$ours")" '>=' $TARGET
}

# measure_trace X TRACE
measure_trace() {
	local library=${LIBXDC-}

	figure "${2#"$OUTSIDE"/}: bytes" "$(wc -c <"$2")"
	pages-to-core "$1" >core
	repeat "$2"
	figure '  lines of hist that differ with --decoder libipt' "$(count_differences "$2")" == 0
	figure '  percent of it that goes to libipt' "$(libipt-share core "$2")"
	if [[ $library ]] && ! run-libxdc "$library" "$1" long >/dev/null 2>err; then
		grep -q 'gives up' err || die "$(<err)"
		echo "  The rows of libxdc are skipped: $(reason)."
		library=''
	fi
	whole_commands "$1" "$library"
	feedback "$1" "$2" "$library"
}

if [[ ! ${OUTSIDE-} ]]; then
	echo 'Skipped: OUTSIDE=FOLDER names no traces. docs/performance.md says what it takes.'
	exit
fi
[[ -d $OUTSIDE ]] || die "OUTSIDE must name a folder, and $OUTSIDE is none."
[[ ${LIBXDC-} ]] || echo 'The rows of libxdc are skipped: LIBXDC=FILE names no libxdc.so.'

# Everything runs on the first core that we may use.
taskset -pc "$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)" $$ >/dev/null

found=0
mapfile -t lists < <(find -L "$OUTSIDE" -name '*.addr' | sort)
for list in "${lists[@]}"; do
	stem=${list%.addr}
	mapfile -t traces < <(traces_of "$stem")
	if [[ ! -f $stem.dump ]] || ((!${#traces[@]})); then
		echo "${list#"$OUTSIDE"/} is skipped: it needs ${stem##*/}.dump and a trace beside it."
		continue
	fi
	for trace in "${traces[@]}"; do
		[[ $trace =~ ${ONLY-} ]] || continue
		measure_trace "$stem" "$trace"
		found=1
	done
done
((found)) || die "$OUTSIDE has no trace${ONLY:+ that matches $ONLY} beside an X.addr and an X.dump."

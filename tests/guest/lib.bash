# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the test files
#
# What the tests of the command share. They run in the guest, as root.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

: "${BACKEND:=bts}"
RECORD=(dstrace record -b "$BACKEND")
RUN=(dstrace run -b "$BACKEND")
STEPS=$PROGRAMS/steps
BOOKS=/sys/module/auditor/parameters/totals
# Where the bare programs lie, and where wildjump goes.
if [[ $HOSTTYPE == x86_64 ]]; then
	BARE_ADDRESS='0x4[0-9a-f]{5}' NOWHERE=0xdead0000
else
	BARE_ADDRESS='0x80[4-9][0-9a-f]{4}' NOWHERE=0xbad0000
fi
# Short, since each miss is a trip to the host. The workloads come last: one is called sort.
PATH=$ROOT/build/bin:/usr/bin:/usr/sbin:$PROGRAMS
LC_ALL=C
# The test files of one boot of dstrace-vm share a cache, in memory.
[[ ${HOME-} != /run || $DSTRACE_CACHE == off ]] || DSTRACE_CACHE=/run/dstrace-files
# Only a test that is failing waits this long.
PATIENCE=120
ulimit -c 0
# To read this is to sleep, without the cost of starting a program.
exec {silence}<> <(:)

release_hooks() {
	[[ ${hook_keeper-} ]] || return 0
	kill "$hook_keeper"
	wait "$hook_keeper"
}

# A file that unloads the module, or tests its hooks, sets HOOKS=unkept first.
if [[ ${HOOKS-} != unkept && -e /dev/dstrace ]]; then
	exec {hooks}< <(exec keep-hooks)
	hook_keeper=$!
	trap release_hooks EXIT
	read -ru "$hooks"
fi

# tests/modules/auditor.c, whose totals are then in $BOOKS. EXTRA may name where it was built.
load_auditor() {
	(cd "$ROOT" && insmod "${EXTRA:-${DSTRACE_MODULE%/*}/extra}/tests/modules/auditor.ko")
}

# wait_for COMMAND...
wait_for() {
	local deadline=$((SECONDS + PATIENCE))

	until "$@"; do
		((SECONDS < deadline)) || fail "waited in vain for: $*"
		read -rt 0.1 -u "$silence" || true
	done
}

# start COMMAND...: in the background, as $started, and for no longer than the test.
start() {
	"$@" <&0 &
	started=$!
	trap 'kill -KILL $(jobs -p) ${task-} 2>/dev/null || true; wait' EXIT
}

# has_state PID LETTERS
has_state() {
	local stat

	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null || stat=') X'
	[[ ${stat##*) } == [$2]* ]]
}

# expect_exit PID STATUS
expect_exit() {
	local status=0

	wait_for has_state "$1" XZ
	wait "$1" || status=$?
	((status == $2)) || fail "process $1 exited with $status, not $2: $(tail ./*err)"
}

# has_lines FILE COUNT
has_lines() {
	local lines

	mapfile lines <"$1"
	((${#lines[@]} >= $2))
}

# start_paced COMMAND...: one that prints a line, then waits for "proceed". $task is that
# process, or its child if it has one.
start_paced() {
	rm -f pace
	mkfifo pace
	exec {pace}<>pace
	start "$@" <pace >paced.out 2>paced.err
	wait_for has_lines paced.out 1
	read -r task _ <"/proc/$started/task/$started/children" || : "${task:=$started}"
}

# proceed STAGES
proceed() {
	printf "%$1s" '' >&"$pace"
}

is_paused() {
	! read -rt 0 -u "$pace" && has_state "$task" D
}

# pause_task [COMMAND...]: its reader is stopped, and it has filled its ring. The first stage of
# the default is three times as long as that.
pause_task() {
	(($#)) || set -- stages
	start_paced "${RECORD[@]}" --buffer 64k -- "$@"
	kill -STOP "$started"
	wait_for has_state "$started" T
	echo >&"$pace"
	wait_for is_paused
}

# start_recorder ARGUMENT...: for -p and -C. Returns once $recorder is recording.
start_recorder() {
	start "${RECORD[@]}" "$@" 2>recorder.err
	recorder=$started
	# With no module, a line on that comes first.
	wait_for grep -qv "kernel's own" recorder.err
	expect_match recorder.err 'recording; press'
}

# stop_recorder SIGNAL
stop_recorder() {
	kill "-$1" "$recorder"
	expect_exit "$recorder" 0
}

# Leaves the files raw and branches.
read_trace() {
	dstrace show --format=raw >raw
	by-thread <raw >branches
}

# expect_steps PROGRAM: the recording is what single-stepping saw, with no kernel address.
expect_steps() {
	read_trace
	expect_same_file branches "$STEPS/$1"
}

# expect_exact PROGRAM [STATUS [RECORD_OPTION...]]
expect_exact() {
	expect_status "${2-0}" "${RECORD[@]}" "${@:3}" -- "$1"
	expect_steps "$1"
}

# expect_last_steps PROGRAM COUNT: of the file branches.
expect_last_steps() {
	tail -n "$2" branches >last
	tail -n "$2" "$STEPS/$1" >wanted
	expect_same_file last wanted
}

# expect_steps_or_gaps PROGRAM: the recording is what single-stepping saw, except where it
# admits to a gap. For one thread. Each distinct branch becomes a word, and a trace a string.
expect_steps_or_gaps() {
	read_trace
	awk 'function word() { return $0 in words ? words[$0] : words[$0] = "<" (++known) ">" }
		NR == FNR { printf "%s", word(); next }
		FNR == 1 || /^gap/ { print "" }
		!/^gap/ { printf "%s", word() }
		END { print "" }' "$STEPS/$1" branches | awk '
		NR == 1 { rest = $0; next }
		NR == 2 && index(rest, $0) != 1 { print "the start is wrong"; exit 1 }
		{ at = $0 == "" ? 1 : index(rest, $0); last = $0; before = rest }
		!at { print "what follows gap " NR - 2 " is wrong"; exit 1 }
		{ rest = substr(rest, at + length($0)) }
		END {
			if (NR == 2 ? rest != "" : substr(before, length(before) - length(last) + 1) != last) {
				print "the end is wrong"
				exit 1
			}
		}'
}

# expect_calls FUNCTION COUNT: in the output of show, on standard input.
# An interrupt may return there too.
expect_calls() {
	expect_equal "$(grep -Ec -- "^ +[^[ ].*-> $1 ")" "$2"
}

# expect_finishers COUNT: that many threads were seen to call finish().
expect_finishers() {
	dstrace show | expect_calls finish "$1"
}

# expect_refusal STATUS REGEX COMMAND...: with one message, and no output.
expect_refusal() {
	expect_status "$1" "${@:3}"
	expect_match err "^dstrace: .*$2"
	if has_lines err 2 || [[ -s out ]]; then
		fail "more than one message: $(cat out err)"
	fi
}

# throttled COMMAND...: meanwhile perf allows each event one interrupt to a tick.
throttled() {
	local rate=/proc/sys/kernel/perf_event_max_sample_rate before status=0
	local percent=/proc/sys/kernel/perf_cpu_time_max_percent

	before=("$(<$rate)" "$(<$percent)")
	echo 25 >$percent
	echo 1 >$rate
	"$@" || status=$?
	echo "${before[0]}" >$rate
	echo "${before[1]}" >$percent
	expect_equal $status 0
}

is_unhooked() {
	! has_lines /sys/kernel/debug/kprobes/list 1
}

# cpu_count KEY: one of the virtual CPU's statistics.
cpu_count() {
	[[ $(dstrace-vm-stats) =~ \"$1\":\ *([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}

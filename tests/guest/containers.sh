#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that exist only in another mount namespace, or only for a moment, traced from outside.

# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# Runs "$1" from a folder that only its own namespaces have, and that has its debug file too.
# shellcheck disable=SC2016
CONTAINED=(unshare --mount --pid --fork sh -ec '
	mount -t tmpfs none /mnt
	cp "$0/$1"* /mnt
	mount -t tmpfs none /tmp
	cd /mnt
	exec "./$@"' "$PROGRAMS")

use_own_cache() {
	export DSTRACE_CACHE=$PWD/cache
}
EACH_TEST=use_own_cache

# The task that the innermost "unshare --fork" started.
find_contained() {
	until [[ $(<"/proc/$task/comm") == "$1" ]]; do
		read -r task _ <"/proc/$task/task/$task/children" || [[ $task ]]
	done
}

test_attach_and_stop() {
	start_paced "${CONTAINED[@]}" stages-split
	find_contained stages-split
	start_recorder -p "$task" --stop-on wander
	proceed 3
	expect_exit "$recorder" 0
	expect_match recorder.err 'reached a stop'
	wait
	expect_status 0 dstrace show --last 1
	expect_match out ' wander +bare\.h:[0-9]+'
	expect_equal "$(<err)" ''
}

# It has gone, with its namespaces, before a flight recorder writes anything.
test_jit_in_a_container() {
	local kind

	for kind in map dump; do
		start_paced "${RECORD[@]}" --last 20000 -- "${CONTAINED[@]}" named-jit $kind generated
		expect_equal "$(<paced.out)" 1
		wait_for holds_open /tmp
		proceed 1
		expect_exit "$started" 0
		expect_status 0 dstrace hist --by edge --function generated
		expect_match out '^ *100 .* main\+.* -> generated'
		expect_no_match err named-jit
	done
}

holds_open() {
	[[ $(find "/proc/$started/fd" -lname "$1") ]]
}

# The reader is stopped meanwhile, so only the module can have kept the files.
test_files_that_are_gone_before_the_reader_looks() {
	# shellcheck disable=SC2016
	start_paced "${RECORD[@]}" --last 1000 -- unshare --mount sh -ec '
		mount -t tmpfs none /mnt
		echo && read -r _
		cp "$0/loops" /mnt/p && /mnt/p 10
		rm /mnt/p
		cp "$0/calls" /mnt/p && /mnt/p
		rm /mnt/p' "$PROGRAMS"
	kill -STOP "$started"
	wait_for has_state "$started" T
	echo >&"$pace"
	wait_for has_state "$task" XZ
	kill -CONT "$started"
	expect_exit "$started" 0
	expect_status 0 dstrace hist --by line --object /mnt/p --top all
	expect_match out ' loops\.c:'
	expect_match out ' calls\.c:'
	expect_no_match err /mnt/p
}

# As in Docker. There the kernel maps the file below the overlay.
test_root_on_overlayfs() {
	[[ -e $DSTRACE_KERNEL/overlay.ko ]] || skip "no overlay.ko; remove $DSTRACE_KERNEL to fetch it again"
	[[ -d /sys/module/overlay ]] || insmod "$DSTRACE_KERNEL/overlay.ko"
	mkdir -p lower/bin upper work root
	cp "$PROGRAMS/calls" lower/bin
	expect_status 0 "${RECORD[@]}" --last 1000 -- unshare --mount sh -ec '
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none root
		exec unshare --root root /bin/calls'
	rm -r lower
	expect_status 0 dstrace show --last 1 --format json
	expect_match out '"object":"/bin/calls","offset":"0x[0-9a-f]+","function":"[a-z_]+"'
}

run_tests "$@"

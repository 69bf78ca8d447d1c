#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Emulated programs that change their mappings, names and namespaces.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

# branches FILTER: for jq, over each branch that is no return from the kernel.
branches() {
	dstrace show --format json | jq -r ".items[] | select(.type == \"branch\" and .from.address != \"0x0\") | $1"
}

needs_namespaces() {
	unshare --pid --mount --fork true 2>/dev/null || skip "this user cannot make namespaces"
}

test_every_change_of_a_mapping_is_logged() {
	local options

	for options in --buffer=1M --last=100000; do
		emulate 0 $options -- "$PROGRAMS/movecode" emulated
		branches '.to | select(.address | test("^0x200.....$")) | "\(.address) \(.function)"' |
			sort >found
		sort out >wanted
		expect_same_file found wanted
	done
}

test_a_name_holds_from_the_rename_on() {
	emulate 0 --last=100000 -- "$PROGRAMS/rename"
	awk '$1 == "thread" { name = $3 } $4 ~ /^(early|late|last)$/ { print $4, name }' shown |
		tr -d : | sort >found
	expect_equal "$(xargs <found)" 'early (old) last (itself) late (new)'
}

# The shell tells its id as the outer /proc has it. Both namespaces have a task 1 and a task 2.
test_tasks_in_pid_namespaces_have_our_ids() {
	# shellcheck disable=SC2016 # for the inner shell
	local tell='read -r id _ </proc/thread-self/stat; echo $id'

	needs_namespaces
	emulate 0 -- sh -c "for i in 1 2; do unshare --pid --fork sh -c '$tell; ($tell; exec $PROGRAMS/rename); :'; done"
	expect_no_match err 'untraced|could not'
	expect_no_match shown '\* gap'
	dstrace show --format json --last 1 >listed
	jq -r '.threads[] | select(.pid == .tid) | .pid' listed >found
	expect_equal "$(grep -cxFf out found)" 4
	branches 'select(.to.function == "late") | .tid' >tids
	jq -r --slurpfile tids tids '.threads[] | select(.tid | IN($tids[])) | .pid' listed >found
	sed -n '2p;4p' out >wanted
	expect_same_file found wanted
}

test_a_mapping_has_the_path_of_its_mount_namespace() {
	needs_namespaces
	mkdir inside
	emulate 0 -- unshare --mount sh -c \
		"mount -t tmpfs none inside && cp $PROGRAMS/onebranch inside && exec inside/onebranch"
	expect_equal "$(branches .to.object | tail -n 1 | sed 's/ (deleted)$//')" "$PWD/inside/onebranch"
}

run_tests "$@"

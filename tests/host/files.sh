#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A recording outlives its programs: the cache, telling builds apart, sources, archives and sysroots.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

BASE=0x555555554000
NO_BUILD_ID=-Wl,--build-id=none
EACH_TEST=use_own_cache

use_own_cache() {
	export DSTRACE_CACHE=$PWD/cache
}

# The functions, files and lines of all branches.
places() {
	query '"\(.from.function) \(.from.file) \(.from.line) \(.to.function)"' "$@"
}

# record_sample [GCC_OPTION...]: from a copy of the source. Leaves its places in ./wanted.
record_sample() {
	[[ -e sample.c ]] || cp "$FIXTURES/sample.c" .
	gcc -g -O1 "$@" sample.c -o sample
	record_all_branches sample $BASE
	places >wanted
	expect_match wanted '^triangle .*sample\.c [0-9]+ '
}

# expect_places [SHOW_OPTION...]
expect_places() {
	places "$@" >got 2>err
	expect_same_file got wanted
	expect_equal "$(<err)" ''
}

expect_no_names() {
	expect_equal "$(places "${@:2}" 2>err | sort -u)" 'null null null null'
	expect_match err "$1"
}

test_rebuilt_and_removed() {
	local option

	for option in -Wl,--build-id $NO_BUILD_ID -Wl,--build-id=0x1234; do
		record_sample "$option"
		gcc -g -O0 -Dtriangle=other "$option" sample.c -o other
		# Through the same inode, as a hard link would show.
		cat other >sample
		expect_places
		rm sample
		expect_places
	done
}

test_times_and_build_ids_are_no_proof() {
	local option

	export DSTRACE_CACHE=off
	for option in $NO_BUILD_ID -Wl,--build-id=0x1234; do
		record_sample "$option"
		gcc -g -O0 -Dtriangle=other "$option" sample.c -o other
		cp sample ran
		cat other >sample
		touch -d 2001-01-01 sample
		expect_no_names '/sample has changed since it was recorded'
		rm sample
		cp ran sample
		touch -d tomorrow sample
		expect_places
	done
	[[ ! -e cache ]]
}

# GNU ld gives these two the same build id.
test_builds_that_differ_only_in_a_name() {
	local name

	for name in aaaa zzzz; do
		gcc -O1 -Dtriangle=$name "$FIXTURES/sample.c" -o sample
		record_all_branches sample $BASE
		mv dstrace.data $name.data
	done
	expect_equal "$(places -i aaaa.data | grep -Eo 'aaaa|zzzz' | sort -u)" aaaa
	expect_equal "$(places -i zzzz.data | grep -Eo 'aaaa|zzzz' | sort -u)" zzzz
	DSTRACE_CACHE=off expect_no_names 'has changed' -i aaaa.data
}

test_debug_file_that_came_later() {
	record_sample
	objcopy --only-keep-debug sample whole.debug
	strip -g whole.debug -o sample.debug
	objcopy --strip-all --add-gnu-debuglink=sample.debug sample
	rm -r cache
	record_all_branches sample $BASE
	mv whole.debug sample.debug
	expect_places
	record_all_branches sample $BASE
	rm sample.debug
	expect_places
}

test_others_program_gets_no_private_file_kept() {
	((EUID == 0)) || skip "only root can give a file away"
	install -m 600 "$FIXTURES/sample.c" .
	gcc -g sample.c -o sample
	chown 65534 sample
	record_all_branches sample $BASE
	dstrace archive --source
	cat cache/*/* dstrace.archive >kept
	expect_no_match kept 'give a number"'
}

test_stripped_copy_does_not_hide_the_whole_one() {
	record_sample
	mv sample whole
	strip -g whole -o sample
	record_all_branches sample $BASE
	expect_places
	strip whole -o sample
	record_all_branches sample $BASE
	cp whole sample
	expect_places
}

split_sample() {
	objcopy --only-keep-debug sample sample.debug
	objcopy --strip-all --add-gnu-debuglink=sample.debug sample
	rm -r cache
	record_all_branches sample $BASE
}

test_debug_file_is_kept() {
	local option

	for option in -Wl,--build-id $NO_BUILD_ID; do
		record_sample "$option"
		split_sample
		rm sample sample.debug
		expect_places
	done
}

test_damaged_copy_is_not_used() {
	record_sample $NO_BUILD_ID
	sed -i s/triangle/triangel/g cache/*/program
	mv sample moved
	expect_no_names 'cannot read .*/sample: No such file'
	mv moved sample
	record_all_branches sample $BASE
	rm sample
	expect_places
}

test_file_that_was_unreadable_gets_no_names_later() {
	build_sample real
	echo 'no program' >sample
	{
		echo 'task 10 10 0'
		map_line real $BASE | sed 's/real$/sample/'
		branch_lines real $BASE
	} | compose
	cat real >sample
	touch -d 2001-01-01 sample
	expect_no_names 'sample could not be read as a program when it was recorded'
	places --sysroot / >got 2>err
	expect_match got '^triangle '
	expect_match err 'may be of another build'
}

cache_field() {
	dstrace cache --format json | jq -r "$1"
}

test_cache_is_private_and_bounded() {
	local name size

	mkdir -m 755 cache
	echo mine >cache/notes
	for name in one two three; do
		build_sample $name "-Dtriangle=$name"
		record_all_branches $name
	done
	expect_equal "$(stat -c %a cache) $(find cache -type f -links +1)" '700 '
	size=$(cache_field .bytes)
	expect_equal "$size" "$(cat cache/*/* | wc -c)"
	expect_equal "$(cache_field '.files[].path' | sort | xargs)" "$PWD/one $PWD/three $PWD/two"

	# Recording "one" again is a use, which leaves "two" as the longest unused.
	touch -d '1 hour ago' cache/*-*
	touch -d '1 minute ago' "cache/$(cache_field '.files[] | select(.path | endswith("/three")).key')"
	record_all_branches one
	build_sample four -Dtriangle=four
	DSTRACE_CACHE_SIZE=$((size + 1000)) record_all_branches four
	expect_equal "$(cache_field '.files[].path' | sort | xargs)" "$PWD/four $PWD/one $PWD/three"

	expect_status 0 dstrace cache --prune $((size - 2000))
	expect_match out '^Removed 1 file,'
	expect_status 0 dstrace cache
	expect_no_match out /three
	expect_match out " MiB  [0-9a-f]{16}  $PWD/four\$"
	expect_status 0 dstrace cache --clear
	expect_equal "$(ls cache)" notes
	expect_status 2 dstrace cache --prune lots
	DSTRACE_CACHE_SIZE=lots expect_status 1 dstrace cache
	expect_match err "DSTRACE_CACHE_SIZE is 'lots'"
}

test_cache_is_in_the_home_folder() {
	unset DSTRACE_CACHE XDG_CACHE_HOME
	export HOME=$PWD
	record_sample
	expect_equal "$(cache_field .folder)" "$PWD/.cache/dstrace-files"
	expect_equal "$(stat -c %a .cache/dstrace-files)" 700
	rm sample
	expect_places
}

test_perfs_cache() {
	export DSTRACE_CACHE=off HOME=$PWD
	record_sample
	perf buildid-cache -a sample
	rm sample
	expect_places
}

# With -z perf records no build ids, but it has each file's inode.
test_perfs_recording_without_build_ids() {
	gcc -g -O1 "$FIXTURES/sample.c" -o sample
	perf record -q -z -N -e cpu-clock:u -o perf.data sh -c './sample 100000000; true' ||
		skip "perf cannot record here"
	expect_status 0 dstrace hist -i perf.data
	expect_match out triangle
	expect_equal "$(grep -c 'may be of another build' err)" 1
	[[ $(stat -fc %T .) != overlayfs ]] || return 0

	gcc -g -O1 -Dtriangle=other "$FIXTURES/sample.c" -o other
	mv other sample
	touch -d 2001-01-01 sample
	expect_status 0 dstrace hist -i perf.data
	expect_no_match out other
	expect_match err '/sample is not the file that was mapped'
}

# The server waits for the recorder to read its ring, so the recorder must not wait for the file.
test_file_that_a_traced_process_serves() {
	needs_emulation
	{ [[ -w /dev/fuse ]] && unshare --mount true; } || skip "cannot mount through FUSE here"
	build_sample sample
	mkdir mounted
	expect_status 0 unshare --mount dstrace record -b emu -z --buffer 64k -- "$FIXTURES/slow-fuse" "$PWD/mounted" sample
	expect_status 0 dstrace archive -o /dev/null
}

test_sysroot() {
	export DSTRACE_CACHE=off
	record_sample
	objcopy --only-keep-debug sample debug
	strip sample
	mkdir -p "root$PWD" root/opt "root/usr/lib/debug/.build-id"
	mv sample root/opt
	ln -s /opt/sample "root$PWD/sample"
	readelf -n debug 2>/dev/null | sed -En 's|.*Build ID: (..)(.*)|root/usr/lib/debug/.build-id/\1/\2.debug|p' |
		xargs install -D debug
	expect_no_names 'cannot read .*/sample: No such file'
	expect_places --sysroot root
	dstrace hist --sysroot root | grep triangle
	dstrace export --sysroot root --format lcov | grep triangle
	expect_status 1 dstrace show --sysroot nowhere
	expect_match err 'cannot open the sysroot nowhere'
}

# expect_source REGEX WARNING: of the line that adds to the sum in triangle().
expect_source() {
	expect_status 0 dstrace show --source "${@:3}"
	expect_match out "^ +sample\\.c:[0-9]+  $1"
	if [[ $2 ]]; then expect_match err "/sample.c $2"; else expect_equal "$(<err)" ''; fi
}

# Moves every line, and keeps the times.
edit_source() {
	{ echo '/* new */' && sed 's/for (/FOR (/' sample.c; } >edited
	touch -r sample.c edited
	mv edited sample.c
}

test_source_that_was_edited() {
	record_sample
	expect_source 'for \(' ''
	touch sample.c
	expect_source 'for \(' ''
	edit_source
	expect_source 'for \(' 'has changed: .* as they were'
	expect_no_match out FOR
	rm sample.c
	expect_source 'for \(' ''
}

test_source_that_was_edited_before_the_recording() {
	cp "$FIXTURES/sample.c" .
	gcc -g -O1 sample.c -o sample
	touch -d '1 second ago' sample
	edit_source
	record_all_branches sample $BASE
	expect_source '\(perhaps changed\) ' 'has changed since the program was built'
	DSTRACE_CACHE=off expect_source '\(perhaps changed\) ' 'has changed since the program was built'

	cp "$FIXTURES/sample.c" .
	record_sample
	expect_source 'for \(' ''
}

# As clang does, this gives the assembler the file's MD5.
test_source_with_a_checksum() {
	local sum

	export DSTRACE_CACHE=off
	cp "$FIXTURES/sample.c" .
	sum=$(md5sum <sample.c)
	gcc -gdwarf-5 -O1 -S sample.c -o - | sed -E "/^\t\.file [0-9]+ .*\"sample.c\"/s/\$/ md5 0x${sum%% *}/" >sample.s
	gcc -gz sample.s -o sample
	touch -d 2001-01-01 sample
	record_all_branches sample $BASE
	expect_source 'for \(' ''
	edit_source
	touch -d tomorrow sample
	expect_source '\(the file has changed\)' 'has changed: .* as numbers'
}

test_archive() {
	record_sample
	split_sample
	perf_branches dstrace.data b >perf.wanted
	expect_status 0 dstrace archive
	expect_match err 'the recording and 1 file to dstrace.archive'
	expect_equal "$(stat -c %a dstrace.archive)" 600
	expect_status 0 dstrace archive --source -o whole
	expect_no_match dstrace.archive 'for \(int'
	perf_branches whole b >perf.got
	expect_same_file perf.got perf.wanted

	rm -r sample sample.debug dstrace.data cache
	edit_source
	expect_places -i dstrace.archive
	expect_source '\(the file has changed\)' 'has changed: .* as numbers' -i dstrace.archive
	rm sample.c
	expect_source 'for \(' '' -i whole
	dstrace archive -i whole -o - | zstd | expect_places -i -
	expect_status 2 dstrace archive -i whole -o whole
}

test_archive_tells_of_missing_and_damaged_files() {
	record_sample
	dstrace archive -o good
	sed s/triangle/triangel/g good >bad
	rm -r sample cache
	expect_no_names "archive's copy of .*/sample is damaged" -i bad
	expect_status 1 dstrace archive -o lacking
	expect_match err 'lacks 1 of the files'
	expect_no_names 'cannot read .*/sample' -i lacking
	expect_status 1 dstrace archive -i good -o /dev/full
	expect_match err 'No space left'
}

test_archive_of_an_old_recording() {
	expect_status 0 dstrace archive -i "$ROOT/tests/fixtures/bts.data"
	dstrace show --format json >got -i dstrace.archive
	dstrace show --format json >wanted -i "$ROOT/tests/fixtures/bts.data"
	expect_same_file got wanted
}

run_tests "$@"

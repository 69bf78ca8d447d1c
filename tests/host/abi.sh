#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The library and the device keep their ABI, and the library keeps the promises of base.h.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

LIBRARY=$ROOT/build/lib/libdstrace.so.1
HEADERS=$ROOT/tools/lib/include

# compare RECORD ARGUMENT_OF_DESCRIBE...: leaves abidiff's report in ./report.
compare() {
	needs abidiff
	[[ $(abidiff --version) == *' 2.'* ]] || skip "abi/ is in the format of libabigail 2"
	"$ROOT/abi/describe" "${@:2}" >now.xml || fail "cannot describe ${*:2}"
	abidiff --harmless --no-default-suppression "$ROOT/abi/$1.xml" now.xml >report
}

expect_recorded() {
	compare "$@" ||
		fail "$(<report)"$'\n'"The ABI differs from abi/$1.xml. If that is meant: make update-abi"
}

test_symbols_are_as_recorded() {
	expect_recorded symbols symbols "$LIBRARY"
	expect_match now.xml "soname='libdstrace.so.1'"
}

test_library_headers_are_as_recorded() {
	expect_recorded library headers "$HEADERS"
}

test_uapi_is_as_recorded() {
	expect_recorded uapi headers "$ROOT/include/uapi"
}

test_uapi_is_the_same_for_32_bits() {
	local bits

	needs abidiff
	for bits in 32 64; do
		"$ROOT/abi/describe" headers "$ROOT/include/uapi" -m$bits |
			grep -Eo "class-decl name='dstrace\w+' size-in-bits='[0-9]+'|layout-offset-in-bits='[0-9]+'" >$bits
	done
	expect_same_file 32 64
}

# expect_noticed RECORD FOLDER SED_SCRIPT REGEX
expect_noticed() {
	rm -rf changed
	cp -r "$2" changed
	sed -i -E "$3" changed/*/*.h
	! compare "$1" headers changed || fail "'$3' went unnoticed"
	expect_match report "$4"
}

test_changes_are_noticed() {
	expect_noticed uapi "$ROOT/include/uapi" 's/__u32 missed;/__u64 missed;/' dstrace_ioc_next
	expect_noticed uapi "$ROOT/include/uapi" 's/(IOC_MAGIC, )4\)/\144)/' DSTRACE_IOC_START
	expect_noticed library "$HEADERS" 's/DSTRACE_LOSS_BUSY,/DSTRACE_LOSS_BUSY = 20,/' LOSS_BUSY
	expect_noticed library "$HEADERS" 's/^\tconst void \*object;/\tint added;\n&/' feedback_options
	expect_noticed library "$HEADERS" 's/(trace_thread\()const (struct dstrace_)trace/\1\2cursor/' \
		dstrace_trace_thread
}

test_exports_are_those_of_the_headers() {
	perl -0ne 'print "$1\n" while /^DSTRACE_API[^(]*\b(\w+)\(/mg' "$HEADERS"/*/*.h | sort >declared
	nm -D --defined-only "$LIBRARY" | awk '$2 != "A" { print $3 }' >versioned
	expect_equal "$(grep -vc '@@DSTRACE_1' versioned || true)" 0
	sed 's/@.*//' versioned | sort >exported
	expect_same_file exported declared
}

test_structs_have_a_size_or_are_fixed() {
	perl -0ne 'while (m{(/\*(?:(?!\*/).)*\*/\n)?^struct (dstrace_\w+) \{\n(\N*)}msg) {
		my ($comment, $name, $first) = ($1 // "", $2, $3);
		print $first =~ /^\tsize_t size;/ ? "sized" : $comment =~ /layout is fixed/ ? "fixed" : "BAD",
			" $name\n" }' "$HEADERS"/*/*.h >structs
	expect_match structs 'sized dstrace_recorder_options'
	expect_no_match structs 'BAD|fixed .*_options'
}

test_a_recorder_keeps_to_the_sizes_of_its_caller() {
	needs_emulation
	gcc -I"$HEADERS" -xc - -xnone "$LIBRARY" -Wl,-rpath,"${LIBRARY%/*}" -o caller <<-'EOF'
		#include <dstrace/recorder.h>
		#include <stdio.h>
		int main(void)
		{
			struct dstrace_recorder_options options = { sizeof(options),
				.flags = DSTRACE_TRACE_USER | DSTRACE_TRACE_EMULATED };
			struct dstrace_writer_options older = {
				offsetof(struct dstrace_writer_options, flags), .flags = 77 };
			struct { struct dstrace_launch known; long unknown; } later = {
				{ sizeof(later), (char *[]){ "/no/such", NULL } }, 1 };
			struct dstrace_recorder *recorder;

			if (dstrace_recorder_open(&options, &recorder, NULL))
				return 1;
			dstrace_recorder_describe(recorder, &older);
			printf("%d %u", older.kind, older.flags);
			printf(" %d", dstrace_recorder_launch(recorder, &later.known, NULL));
			later.unknown = 0;
			printf(" %d", dstrace_recorder_launch(recorder, &later.known, NULL));
			printf(" %d", later.known.exec_errno);
			later.known.size = offsetof(struct dstrace_launch, pid);
			printf(" %d", dstrace_recorder_launch(recorder, &later.known, NULL));
		}
	EOF
	# BTS, untouched; E2BIG; ENOENT twice; EINVAL.
	expect_equal "$(./caller)" '2 77 -7 -2 2 -22'
}

test_each_header_stands_alone_in_c_and_cxx() {
	local header

	for header in "$HEADERS"/dstrace/*.h; do
		gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$HEADERS" -xc "$header"
		g++ -Wall -Wextra -Werror -fsyntax-only -I"$HEADERS" -xc++ "$header"
	done
}

# Also what it links statically, such as libiberty, whose xmalloc() would do both.
test_library_cannot_print_or_exit() {
	local printing='std(out|err)|v?d?printf|puts|putchar|perror|psignal|v?(err|warn)x?|error|v?syslog'
	local ending='exit|quick_exit|_Exit|abort|raise|assert_fail|pthread_exit'
	local meddling='sigaction|signal|setenv|putenv|chdir|umask|setlocale|setrlimit'

	# The follower has a process of its own.
	(cd "$ROOT" && find tools/lib -name '*.c' ! -path '*/follower/*') >files
	sed "s,\(.*\)c$,$ROOT/build/obj/\1o," files | xargs -d '\n' nm --undefined-only | sed -E 's/.* (__)?//; s/_chk$//' >imports
	expect_match imports '^vsnprintf$'
	expect_no_match imports "^($printing|$ending|$meddling)$"

	# Only the child of a fork ends itself.
	expect_equal "$(xargs <files env -C "$ROOT" grep -lE '\b_exit\(' | sort | xargs)" \
		'tools/lib/live/launch.c tools/lib/perf_write/vdso32.c tools/lib/source/perf_source.c'
	cat "$ROOT"/tools/lib/*/*.c >sources
	expect_no_match sources 'write\((1|2|STD(OUT|ERR)_FILENO)\b'
}

run_tests "$@"

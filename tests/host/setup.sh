#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/install-packages, with an apt of the test's own and with none.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

unset MAKEFLAGS MFLAGS MAKELEVEL

# fake_apt REGEX: nothing is installed, and what matches cannot be. The rest goes to ./installed.
fake_apt() {
	mkdir bin
	printf '#!/bin/sh\n' >bin/dpkg-query
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	cat >bin/apt-get <<-END
		#!/bin/bash
		[[ \$* == *' install '* ]] || exit 0
		[[ ! \$* =~ $1 ]] && printf '%s\n' "\$@" >>"$PWD/installed"
	END
	chmod +x bin/*
	PATH=$PWD/bin:$PATH
}

test_demo_installs_only_its_own() {
	fake_apt '^$'
	expect_status 0 "$ROOT/scripts/install-packages" build vm demo
	expect_match err '^Installing .*qemu-system-x86'
	expect_match installed '^libipt-dev$'
	expect_no_match installed 'clang|lintian|linux-perf'
}

test_optional_package_stops_no_other() {
	fake_apt autofdo
	expect_status 0 "$ROOT/scripts/install-packages" test
	expect_match err 'Going on without autofdo'
	expect_match installed '^jq$'
	expect_match installed '^bpftrace$'
}

test_required_package_is_named() {
	fake_apt libipt
	expect_status 1 "$ROOT/scripts/install-packages"
	expect_match err 'as root, run: apt-get install .*libipt-dev'
}

# without_apt COMMAND...
without_apt() {
	local program

	mkdir -p bin
	for program in as bash cc dirname env find grep mkdir sed sh touch; do
		ln -sf "$(command -v $program)" bin
	done
	PATH=$PWD/bin "$@"
}

test_without_apt_missing_libraries_are_named() {
	expect_status 0 without_apt "$ROOT/scripts/install-packages" build
	mkdir broken
	echo '#error' | tee broken/intel-pt.h >broken/zstd.h
	expect_status 2 without_apt "$(command -v make)" -C "$ROOT" "B=$PWD/build" "CPPFLAGS=-I$PWD/broken"
	expect_equal "$(grep 'is missing' err | xargs)" \
		'intel-pt.h is missing; Debian has it in libipt-dev. zstd.h is missing; Debian has it in libzstd-dev.'
	[[ ! -e build/obj ]]
}

run_tests "$@"

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# "make install" and "make uninstall", into folders of the test's own.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

unset MAKEFLAGS MFLAGS MAKELEVEL

# make_here TARGET VARIABLE...: nothing is built, since other tests are using it.
make_here() {
	make -s -C "$ROOT" -o installable "DESTDIR=$PWD/the root" "$@"
}

test_command_finds_its_translator_after_a_move() {
	needs_emulation
	make_here install 'PREFIX=/opt/my tools é' LIBDIR=/elsewhere
	mv 'the root/opt/my tools é' moved
	ln -s moved/bin/dstrace link
	expect_status 139 ./link run -b emu -- "$ROOT/build/examples/crash"
	expect_match err 'leave.*-> \?\? 0x414141414141'

	rm moved/lib/dstrace/dstrace-emu.so
	expect_status 125 ./link run -b emu -- true
	expect_match err 'needs dstrace-emu.so'
}

test_library_finds_the_translator_from_any_usual_folder() {
	local folder

	needs_emulation
	cat >client.c <<-'END'
		#include <dstrace/device.h>
		#include <linux/dstrace.h>
		int main(void) { return -dstrace_check_emulator(NULL); }
	END
	for folder in lib lib64 lib/x86_64-linux-gnu; do
		rm -rf 'the root'
		make_here install PREFIX=/usr LIBDIR=/usr/$folder
		gcc client.c -I'the root/usr/include' -L"the root/usr/$folder" -ldstrace -o client
		LD_LIBRARY_PATH="$PWD/the root/usr/$folder" ./client
	done
}

test_gdb_extension_finds_the_library() {
	make_here install
	gdb -nx -batch -x 'the root/usr/local/share/dstrace/dstrace-gdb.py' -ex starti -ex 'dstrace start' \
		-ex 'python print(open("/proc/self/maps").read())' -ex 'help dstrace' \
		"$ROOT/build/examples/crash" >out 2>&1
	expect_match out '^dstrace history'
	expect_match out 'the root/usr/local/lib/libdstrace.so.1'
}

test_pkg_config() {
	make_here install 'PREFIX=/opt/a b&c'
	export PKG_CONFIG_LIBDIR="$PWD/the root/opt/a b&c/lib/pkgconfig"
	pkg-config --validate dstrace
	expect_equal "dstrace $(pkg-config --modversion dstrace)" "$(dstrace --version)"
	expect_equal "$(pkg-config --cflags --libs dstrace | xargs printf '%s|')" \
		'-I/opt/a b&c/include|-L/opt/a b&c/lib|-ldstrace|'
}

test_all_can_read_it_whatever_the_umask() {
	umask 077
	make_here install install-dkms
	find 'the root' -mindepth 1 ! -perm -o=r >closed
	expect_no_match closed .
}

test_uninstall_takes_its_own_files_alone() {
	install -D /dev/null 'the root/usr/local/bin/dstrace-mine'
	install -D /dev/null 'the root/usr/local/share/doc/dstrace/notes'
	make_here install install-dkms
	make_here install
	test -s "the root/usr/src/$(dstrace --version | tr ' ' -)/core/module.c"
	make_here uninstall uninstall-dkms
	expect_equal "$(cd 'the root/usr' && find .. ! -type d -o -name '*dstrace*' | sort | xargs)" \
		'../usr/local/bin/dstrace-mine ../usr/local/share/doc/dstrace ../usr/local/share/doc/dstrace/notes'
}

test_mistakes_are_explained() {
	expect_status 2 make_here install PREFIX=relative
	expect_match err "PREFIX must be an absolute path, not 'relative'"
	expect_status 2 make_here uninstall
	expect_match err 'nothing is installed there.*same PREFIX'
	touch 'the root'
	expect_status 2 make_here install
	expect_match err 'cannot write to .*sudo, or set PREFIX'
}

run_tests "$@"

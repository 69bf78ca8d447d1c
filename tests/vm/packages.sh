#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# From a git clone to Debian's packages, and to "make install". Both are installed in scratch
# roots: overlays of this machine's files, in a mount namespace that ends with the test.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/dstrace
PACKAGES=(dstrace dstrace-dkms libdstrace1 libdstrace-dev)
unset MAKEFLAGS MFLAGS MAKELEVEL

if [[ ! ${PACKAGES_TEST_FOLDER-} ]]; then
	PACKAGES_TEST_FOLDER=$(mktemp -d) || exit
	export PACKAGES_TEST_FOLDER
	if ((!EUID)) && unshare --mount true; then
		trap 'rmdir "$PACKAGES_TEST_FOLDER"' EXIT
		CAN_MOUNT=1 unshare --mount "$0" "$@"
	else
		trap 'rm -rf "$PACKAGES_TEST_FOLDER"' EXIT
		"$0" "$@"
	fi
	exit
fi
WORK=$PACKAGES_TEST_FOLDER
DEBS=$WORK/clone/build/deb
[[ ! ${CAN_MOUNT-} ]] || mount -t tmpfs -o mode=755 tmpfs "$WORK" || exit

# once FUNCTION: for what the cases share.
once() {
	[[ ! -e $WORK/$1.done ]] || return 0
	[[ ! -e $WORK/$1.tried ]] || fail "$1 has failed before"
	touch "$WORK/$1.tried"
	"$1"
	touch "$WORK/$1.done"
}

# quietly COMMAND...
quietly() {
	"$@" >quiet.log 2>&1 || fail "'$*' failed: $(tail -n 40 quiet.log)"
}

# Of the sources as they are, committed or not.
clone_and_build() {
	local git=(git -C "$WORK/origin" -c user.name=test -c user.email=test@example.org)

	"$ROOT/packaging/copy-source" "$WORK/origin"
	GIT_CONFIG_GLOBAL=/dev/null quietly "${git[@]}" init
	GIT_CONFIG_GLOBAL=/dev/null quietly "${git[@]}" add .
	GIT_CONFIG_GLOBAL=/dev/null quietly "${git[@]}" commit -m 'The sources'
	quietly git clone "file://$WORK/origin" "$WORK/clone"
	quietly make -C "$WORK/clone" deb
}

# make_root NAME: sets $root. Neither the checkout nor the clone is in it.
make_root() {
	root=$WORK/$1
	mkdir "$root" "$root.changes" "$root.work"
	mount -t overlay -o "lowerdir=/,upperdir=$root.changes,workdir=$root.work" overlay "$root" ||
		fail "cannot mount an overlay"
	mount -t proc proc "$root/proc"
	mount --rbind /dev "$root/dev"
	hide "$ROOT" /lib/modules /boot /var/lib/dkms /home/work
	in_root rm -f /var/lib/man-db/auto-update
}

hide() {
	local folder

	for folder; do
		chroot "$root" mkdir -p "$folder"
		mount -t tmpfs tmpfs "$root$(chroot "$root" realpath "$folder")"
	done
}

in_root() {
	chroot "$root" env -C /home/work -u TMPDIR "PATH=$PATH:/usr/local/bin" "$@"
}

needs_mounts() {
	[[ ${CAN_MOUNT-} ]] || skip "a scratch root needs root, and the right to mount"
}

# Prints the file of a package of Debian's that must not be installed on this machine.
download() {
	mkdir -p "$CACHE/debs"
	compgen -G "$CACHE/debs/$1_*.deb" >/dev/null ||
		{ quietly apt-get download "$1" && mv "$1"_*.deb "$CACHE/debs"; }
	compgen -G "$CACHE/debs/$1_*.deb" | tail -n 1
}

# add_headers SERIES: sets $release.
add_headers() {
	local folder

	folder=$("$ROOT/scripts/fetch-kernel" "$1")
	release=$(<"$folder/release")
	in_root mkdir -p "$folder" "/lib/modules/$release"
	mount --bind -o ro "$folder" "$root$folder"
	in_root ln -s "$folder/build" "/lib/modules/$release/build"
	in_root touch "/lib/modules/$release/modules.dep"
}

# One kernel is there before the package, and the other comes later.
install_packages() {
	once clone_and_build
	make_root packaged
	add_headers 6.1
	cp "$(download dkms)" "$DEBS"/*.deb "$root/home/work"
	quietly in_root sh -c 'dpkg -i dkms_*.deb && dpkg --path-include "*" -i ./*dstrace*.deb'
	add_headers 6.12
	quietly in_root /etc/kernel/header_postinst.d/dkms "$release"

	dpkg-deb -x "$(download udev)" udev
	[[ $(dpkg-deb -f "$(download udev)" Depends) != *libsystemd-shared* ]] ||
		dpkg-deb -x "$(download libsystemd-shared)" udev
	cp "$(find udev -path '*/bin/udevadm' -type f)" "$root/home/work/systemd-udevd"
	find udev -name 'libsystemd-shared*' -type f -exec cp {} "$root/home/work" \;
	quietly in_root gcc -g /usr/share/doc/dstrace/examples/crash.c -o crash
	# shellcheck disable=SC2016 # for the shell in there
	quietly in_root sh -c 'gcc -g /usr/share/doc/dstrace/examples/region.c -o region \
		$(pkg-config --cflags --libs dstrace)'
}

use_packages() {
	needs_mounts
	once install_packages
	root=$WORK/packaged
}

# expect_crash_explained FILE
expect_crash_explained() {
	expect_match "$1" 'leave +crash\.c:[0-9]+ .*-> \?\? 0x414141414141'
}

test_1_packages_are_lintian_clean() {
	local package version

	once clone_and_build
	version=$(dstrace --version)
	for package in "${PACKAGES[@]}"; do
		expect_equal "dstrace $(dpkg-deb -f "$DEBS/$package"_*.deb Version)" "$version"
	done
	needs lintian
	lintian --allow-root --no-cfg --fail-on error,warning "$DEBS"/*.changes
	expect_equal "$(git -C "$WORK/clone" status --porcelain)" ''
}

test_2_dkms_builds_for_both_kernels() {
	use_packages
	in_root dkms status dstrace >known
	expect_match known '^dstrace/.*, 6\.1\..*: installed'
	expect_match known '^dstrace/.*, 6\.12\..*: installed'
	in_root grep -q 'mokutil --import' /usr/share/doc/dstrace-dkms/README.Debian
	in_root test -s /var/lib/dkms/mok.pub
}

test_3_packaged_command_emulates() {
	needs_emulation
	use_packages
	in_root test ! -e "$ROOT/build" -a ! -e "$WORK/clone"
	in_root ldd /usr/bin/dstrace >libraries
	expect_match libraries 'libdstrace.so.1 => (/usr)?/lib/x86_64-linux-gnu/'
	expect_status 139 in_root /usr/bin/dstrace run -b emu -- ./crash
	expect_crash_explained err
}

test_3_packaged_gdb_extension_finds_the_library() {
	use_packages
	in_root gdb -nx -batch -x /usr/share/dstrace/dstrace-gdb.py -ex starti -ex 'dstrace start' \
		-ex 'python print(open("/proc/self/maps").read())' ./crash >out 2>&1
	expect_match out '/usr/lib/x86_64-linux-gnu/libdstrace.so.1'
}

# As a member of the group, with the module that DKMS built and the package's rule for udev.
expect_tracing_on() {
	use_packages
	cat >"$root/home/work/job" <<-'END'
		LD_LIBRARY_PATH=/home/work /home/work/systemd-udevd --daemon >&2
		modprobe dstrace
		timeout 60 sh -c 'while [ "$(stat -c %G /dev/dstrace)" = root ]; do sleep 0.2; done' || true
		stat -c '%G %a' /dev/dstrace
		cd /run/tmp
		member="setpriv --reuid 4000 --regid 4000 --groups $(stat -c %g /dev/dstrace)"
		$member /home/work/region
		$member dstrace show -i region.data | grep -v kernel | grep -c -- '-> fibonacci '
		$member dstrace run -b bts -- /home/work/crash
	END
	# shellcheck disable=SC2016 # for the guest's shell
	expect_status 139 dstrace-vm --kernel "$1" --no-module --timeout 300 -- sh -ec '
		for folder in dev proc sys run; do mount --rbind /$folder "$0/$folder"; done
		PATH=/usr/bin:/usr/sbin exec chroot "$0" sh -e /home/work/job' "$root"
	expect_equal "$(xargs <out)" 'dstrace 660 15'
	expect_crash_explained err
}

test_4_packages_trace_on_6_1() {
	expect_tracing_on 6.1
}

test_4_packages_trace_on_6_12() {
	expect_tracing_on 6.12
}

test_4_kernel_that_the_module_fails_on_is_installed_all_the_same() {
	local header

	use_packages
	add_headers newest
	header=$(echo "$root$CACHE"/linux-newest/headers/usr/src/*/include/linux/miscdevice.h)
	echo '#error a change that dstrace has not met' >changed.h
	mount --bind changed.h "$header"
	expect_status 0 in_root /etc/kernel/postinst.d/dkms "$release"
	umount "$header"
	cat out err >said
	expect_match said "dstrace does not build for Linux ${release%%+*}"
	in_root grep -q 'has not met' "$(grep -o '/var/lib/dkms/.*/log/make.log' said | head -n 1)"
	expect_match <(in_root modinfo -k "$release" -F description dstrace) '^Placeholder'
}

test_5_purge_leaves_nothing() {
	use_packages
	quietly in_root dpkg --purge "${PACKAGES[@]}"
	in_root find /lib/modules /var/lib/dkms -path '*dstrace*' >left
	(cd "$root.changes" && find usr etc -path '*dstrace*' ! -type c) >>left
	expect_no_match left .
}

# It takes the objects that "make deb" has compiled from this clone.
test_6_make_install_outlives_the_clone() {
	needs_mounts
	once clone_and_build
	make_root installed
	cp -a "$WORK/clone" "$root/home/work"
	quietly in_root make -C clone install B=build/deb/source/build
	in_root rm -r clone

	quietly in_root gcc -g /usr/local/share/doc/dstrace/examples/crash.c -o crash
	in_root ldconfig -p >known
	expect_match known '/usr/local/lib/libdstrace.so.1'
	needs_emulation
	expect_status 139 in_root /usr/local/bin/dstrace run -b emu -- ./crash
	expect_crash_explained err
}

run_tests "$@"

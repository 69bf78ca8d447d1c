# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the fetch-* scripts share: the user's cache, and downloads from any Debian release.
# Nothing is installed, and this machine's apt is left alone.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin

CACHE=$(realpath -m "${XDG_CACHE_HOME:-$HOME/.cache}/dstrace")
THIS_SUITE=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# need PROGRAM:PACKAGE...
need() {
	local tool

	for tool; do
		command -v "${tool%:*}" >/dev/null ||
			die "${tool%:*} is missing; install Debian's package ${tool#*:}."
	done
}

# cached NAME FUNCTION: prints the path of NAME in the cache, which is $target for FUNCTION.
# If it is missing, FUNCTION makes it as ./result in an empty folder.
cached() {
	local lock

	target=$CACHE/$1
	if [[ ! -e $target ]]; then
		{ mkdir -p "$CACHE" && [[ -w $CACHE ]]; } 2>/dev/null ||
			die "cannot write to $CACHE; set XDG_CACHE_HOME to a folder of your own."
		exec {lock}>"$target.lock"
		flock "$lock"
	fi
	if [[ ! -e $target ]]; then
		scratch=$(mktemp -d "$CACHE/fetch.XXXXXX")
		trap 'rm -rf "$scratch"' EXIT
		cd "$scratch"
		"$2"
		mv -T "$scratch/result" "$target"
	fi
	echo "$target"
}

# mirror LABEL: the one that this machine uses for that archive of Debian's, if any.
mirror() {
	# shellcheck disable=SC2016 # for apt to expand
	env -u APT_CONFIG apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" |
		sed -n 1p
}

# apt_sources TYPE SUITE
apt_sources() {
	local line="$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
	local base=${2%-backports} main security

	main=$(mirror Debian) security=$(mirror Debian-Security)
	[[ $main ]] || die "apt knows no mirror of Debian; on Debian, run 'apt-get update'."
	echo "$line $main $base main"
	[[ $2 == "$base" ]] || echo "$line $main $2 main"
	[[ ! $security || $2 == sid ]] || echo "$line $security $base-security main"
}

# use_suite SUITE [ARCHITECTURE [deb|deb-src]]: from now on apt sees an empty machine of that kind.
use_suite() {
	local architecture=${2:-amd64} type=${3:-deb}
	local state=$scratch/apt/$1-$architecture-$type

	need apt-get:apt
	export APT_CONFIG=$state/config
	[[ ! -d $state ]] || return 0
	mkdir -p "$state"/{lists/partial,archives/partial,none}
	: >"$state/status"
	apt_sources "$type" "$1" >"$state/sources.list"
	cat >"$APT_CONFIG" <<-END
		APT::Architecture "$architecture";
		APT::Architectures { "$architecture"; };
		Acquire::Languages "none";
		Dir::Cache "$state";
		Dir::Etc::preferences "$state/status";
		Dir::Etc::preferencesparts "$state/none";
		Dir::Etc::sourcelist "$state/sources.list";
		Dir::Etc::sourceparts "$state/none";
		Dir::State "$state";
		Dir::State::status "$state/status";
	END
	# The hooks would tidy up the machine's own caches, and its default release may not be here.
	printf '#clear APT::%s;\n' Default-Release Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} \
		>"$state/last"
	apt_get --error-on=any update
}

apt_get() {
	apt-get -qq -c "${APT_CONFIG%/*}/last" "$@" >"$scratch/apt.log" 2>&1 ||
		die "'apt-get $*' failed: $(<"$scratch/apt.log")"
}

# unpack_with_dependencies FOLDER PACKAGE...
unpack_with_dependencies() {
	local root=$1 name package link destination

	apt_get install --download-only --no-install-recommends "${@:2}"
	# Packages put files in /bin and in /usr/bin, which a running Debian has as one.
	for name in bin sbin lib lib64; do
		mkdir -p "$root/usr/$name"
		ln -s "usr/$name" "$root/$name"
	done
	for package in "${APT_CONFIG%/*}"/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$package" |
			tar -x -C "$root" --keep-directory-symlink --no-same-owner --no-same-permissions \
				--exclude ./usr/share
	done
	# An absolute link would lead out of the folder.
	find "$root/usr" -type l -lname '/*' -printf '%p %l\n' | while read -r link destination; do
		ln -sfnr "$root$destination" "$link"
	done
}

# newest_in_suite SERIES FLAVOUR: a release, as "uname -r" prints it. Only a kernel whose
# headers are on offer is of any use.
newest_in_suite() {
	apt-cache pkgnames "linux-headers-$1" |
		sed -nE "s/^linux-headers-([0-9.]+(-[0-9]+|\+deb[0-9.]+)-$2)\$/\1/p" | sort -V | tail -n 1
}

# find_kernel SERIES FLAVOUR [ARCHITECTURE]: sets $release, and $suite, which is then in use.
find_kernel() {
	local prefix=$1. suites candidate found

	case $1 in
	6.1) suites=(bookworm) ;;
	6.12) [[ $THIS_SUITE == bookworm ]] && suites=(bookworm trixie) || suites=(trixie) ;;
	newest) prefix='' suites=(trixie-backports sid) ;;
	esac
	release=''
	for candidate in "${suites[@]}"; do
		# One release that is out of reach need not stop us.
		(use_suite "$candidate" "${3-}") || continue
		use_suite "$candidate" "${3-}"
		found=$(newest_in_suite "$prefix" "$2")
		if [[ $found ]] && printf '%s\n' "$release" "$found" | sort -VC; then
			release=$found suite=$candidate
			[[ $1 == newest ]] || break
		fi
	done
	[[ $release ]] || die "there is no Linux $1 for $2 in Debian's ${suites[*]}."
	use_suite "$suite" "${3-}"
}

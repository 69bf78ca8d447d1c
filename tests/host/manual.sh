#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual agrees with itself and with the sources.
# shellcheck disable=SC2016 # the backquotes are Markdown's

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_quoted_messages_exist() {
	local message

	# A long message is several literals in a row.
	(cd "$ROOT" && cat {core,core/*,ds,bts,bts/*,pebs,pt}/*.c tools/dstrace/{,*/}*.c tools/{lib,emu}/*/*.c scripts/*.mk) |
		perl -0777 -pe 's{/\*.*?\*/}{}gs; s/"\s*\n\s*"//g' >sources
	awk -F '|' '/^\| `/ { print $2 }' "$ROOT/docs/troubleshooting.md" | grep -o '`[^`]*`' >messages
	(($(wc -l <messages) > 30)) || fail "only $(wc -l <messages) messages"
	while read -r message; do
		message=${message//\`/}
		grep -Pq -- "\\Q${message//…/\\E%[.*0-9]*[a-z]+\\Q}\\E" sources || echo "$message"
	done <messages >missing
	expect_equal "$(cat missing)" ''
}

anchors_of() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

test_links_lead_somewhere() {
	local page link file

	for page in "$ROOT"/{README,CONTRIBUTING}.md "$ROOT"/docs/*.md; do
		while read -r link; do
			file=${page%/*}/${link%#*}
			[[ $link != \#* ]] || file=$page
			[[ -f $file && ($link != *\#* || $'\n'$(anchors_of "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] ||
				echo "${page##*/}: $link"
		done < <(grep -Po '\]\(\K(?!https?:)[^)]+' "$page" || true)
	done >broken
	expect_equal "$(cat broken)" ''
}

test_readme_lists_every_page() {
	grep -Po '^\| \[[^]]*\]\(\Kdocs/[^)]*' "$ROOT/README.md" | sort >listed
	(cd "$ROOT" && printf '%s\n' docs/*.md) | sort >pages
	expect_same_file listed pages
}

test_named_sources_exist() {
	local file files

	mapfile -t files < <(grep -hPo '`\K[a-z]+/[a-z0-9_./-]+(?=`)' "$ROOT"/CONTRIBUTING.md \
		"$ROOT"/docs/{architecture,extending,emulation,perf-event}.md)
	((${#files[@]} > 10)) || fail "only ${#files[@]} files"
	for file in "${files[@]}"; do
		[[ -e $ROOT/$file ]] || fail "there is no $file"
	done
}

run_tests "$@"

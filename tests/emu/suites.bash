# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs other projects' suites natively and traced, and compares their results.

# shellcheck source=tests/emu/lib.bash
. "$(dirname "${BASH_SOURCE[0]}")/lib.bash"

ulimit -Sc 0
PYTHON=/usr/bin/python3
BOUNDED=(timeout --foreground --signal KILL 1800)

# expect_only_known SUITE: each line of the input begins with a test, or the reason of a gap.
expect_only_known() {
	awk -v suite="$1" 'NR == FNR { if ($1 == suite) known[$2]; next } !($1 in known)' \
		"$SOURCES/known-differences" - >unknown
	[[ ! -s unknown ]] || fail "$1 differs when it is traced: $(cat unknown; tail -n 20 err)"
}

expect_known_gaps() {
	list_gaps | awk '{ print $2, "gaps:", $1 }' | expect_only_known "$1"
}

# Prints each test of ./results.xml, and what became of it.
read_results() {
	"$PYTHON" - <<-'END' | sort
		from xml.etree import ElementTree
		for case in ElementTree.parse("results.xml").iter("testcase"):
		    ends = [part.tag for part in case if not part.tag.startswith("system-")]
		    print(case.get("name"), *ends or ["passed"])
	END
	rm results.xml
}

# cpython SUITE [OPTION...]
cpython() {
	local command=("$PYTHON" -m test --junit-xml "$PWD/results.xml" "$@")

	"$PYTHON" -c "import test.$1" 2>/dev/null || skip "CPython's tests are not installed"
	"${BOUNDED[@]}" "${command[@]}" >native.log 2>&1 || true
	read_results >native
	expect_match native ' passed$'
	"${BOUNDED[@]}" "${RECORD[@]}" -- "${command[@]}" >err 2>&1 || true
	read_results >traced
	comm -3 native traced | expect_only_known "$1"
	expect_known_gaps "$1"
}

# stress STRESSOR[:OPTION...]...: one at a time, for a second or 200 operations. They run with no
# privileges, so they take no real-time priority and reach no other user's process.
stress() {
	local word option name words command status failed=() user=()

	needs stress-ng
	if ((!EUID)); then
		# Such a user may not reach the checkout.
		cp -r "$ROOT/build/bin" "$ROOT/build/lib" .
		PATH=$PWD/bin:$PATH
		user=(setpriv --reuid nobody --regid nogroup --clear-groups)
		chown nobody .
	fi
	for word; do
		IFS=: read -ra words <<<"$word"
		name=${words[0]} status=0
		command=(stress-ng --verify --timeout 1 "--$name" 1 "--$name-ops" 200)
		for option in "${words[@]:1}"; do
			command+=("--$name-$option")
		done
		"${BOUNDED[@]}" "${user[@]}" "${command[@]}" >native 2>&1 || status=$?
		# The others say that it lacks resources, or that the kernel lacks the feature.
		[[ $status == [034] ]] || fail "$name fails natively: $(<native)"
		(
			expect_status $status "${BOUNDED[@]}" "${user[@]}" env DSTRACE_CACHE="$PWD/cache" \
				"${RECORD[@]}" -- "${command[@]}"
			DSTRACE_CACHE=$PWD/cache expect_known_gaps "$name"
		) &
		wait $! || failed+=("$name")
	done
	((!${#failed[@]})) || fail "these stressors differ: ${failed[*]}"
}

#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The installed man pages and bash completion know every command and option.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

SHARE=$PROGRAMS/stage/usr/local/share

commands() {
	dstrace --help | awk '/^$/ { listed = 0 } listed && /^  [a-z]/ { print $1 } /^Commands:/ { listed = 1 }'
}

# options_of COMMAND: every word of its help, before the examples, that looks like one.
options_of() {
	dstrace "$1" --help | sed '/^Example/,$d' | tr -s '][(),;.| ' '\n' | grep -Ex -- '-[a-zA-Z]|--[a-z-]+' |
		sort -u
}

# render NAME.SECTION
render() {
	needs mandoc
	mandoc -Tascii -O width=300 "$SHARE/man/man${1##*.}/$1" | sed 's/.\x08//g'
}

# expect_words FILE WORD...
expect_words() {
	local word

	for word in "${@:2}"; do
		grep -Eq -- "(^|[^a-zA-Z_-])$word([^a-zA-Z_-]|$)" "$1" || fail "$1 lacks $word"
	done
}

test_pages_are_well_formed() {
	needs mandoc
	mandoc -Tlint -Wwarning "$SHARE"/man/*/*
}

test_pages_have_every_command_and_option() {
	local command options seen=0

	render dstrace.1 >top
	expect_words top --help --version
	for command in $(commands); do
		expect_words top "dstrace-$command"
		render "dstrace-$command.1" | sed '/^EXAMPLE/,$d' >"$command"
		mapfile -t options < <(options_of "$command")
		expect_words "$command" NAME SYNOPSIS DESCRIPTION "${options[@]}"
		((seen += ${#options[@]})) || true
	done
	((seen > 70)) || fail "only $seen options were found"
	expect_match show '^ +--image ELF\[@BASE\]$'
}

test_library_page_has_every_header_and_only_real_functions() {
	local names

	render libdstrace.3 >page
	mapfile -t names < <(cd "$ROOT/tools/lib/include" && printf '%s\n' dstrace/*.h)
	expect_words page "${names[@]}"
	nm -D --defined-only "$ROOT/build/lib/libdstrace.so.1" >exported
	mapfile -t names < <(grep -Eo '\w+\(\)' page | tr -d '()')
	((${#names[@]}))
	expect_words exported "${names[@]}"
}

test_device_page_has_every_ioctl() {
	local names

	render dstrace.4 >page
	mapfile -t names < <(awk '$3 ~ /^_IO/ { print $2 }' "$ROOT/include/uapi/linux/dstrace.h")
	((${#names[@]}))
	expect_words page "${names[@]}"
}

# offers WORD...: for the last word. As in readline, "=" is a word of its own, with no spaces.
offers() {
	# shellcheck disable=SC2016 # for that shell
	XDG_DATA_DIRS=$SHARE:/usr/share bash --norc -c '
		. /usr/share/bash-completion/bash_completion
		compopt() { :; }
		_completion_loader dstrace
		COMP_WORDS=(dstrace "$@") COMP_CWORD=$# COMP_LINE="dstrace $*"
		COMP_LINE=${COMP_LINE// = /=} COMP_POINT=${#COMP_LINE}
		read -r _ _ function _ < <(complete -p dstrace)
		"$function" dstrace "${@: -1}" "${COMP_WORDS[-2]}"
		printf "%s\n" "${COMPREPLY[@]}"' - "$@" 2>&1 | sort -u | paste -sd ' '
}

test_completion_has_every_command_and_option() {
	local command options

	mapfile -t options < <(commands)
	offers '' >first
	expect_words first --help --version "${options[@]}"
	for command in $(commands); do
		offers "$command" - >offered
		mapfile -t options < <(options_of "$command")
		expect_words offered --help "${options[@]}"
	done
	expect_equal "$(offers show --sw)" --switches
	expect_equal "$(offers nonsense -)" ''
}

# expect_choices COMMAND OPTION: what the command lists when it refuses a value.
expect_choices() {
	expect_status 2 dstrace "$1" "$2" nonsense
	expect_equal "$(offers "$1" "$2" '')" "$(head -n 1 err | sed -E 's/.*(takes|choose|are) //; s/, not .*//' |
		sed -E 's/,| or | and / /g' | xargs -n 1 | sort | xargs)"
}

test_completion_offers_the_values_that_are_taken() {
	expect_choices run -b
	expect_choices record --backend
	expect_choices hist --by
	expect_choices show --color
	expect_choices show --decoder
	expect_choices show --format
	expect_choices export --format
	expect_choices hist --format
	expect_choices diff --format
	expect_equal "$(offers info --format '')" 'json text'
	expect_equal "$(offers hist -e lo)" loads
	expect_equal "$(offers show --format = j)" json
	expect_equal "$(offers show --last '')" ''
}

test_completion_of_files_and_of_the_traced_command() {
	touch 'a b.data' other
	expect_equal "$(offers show -i a)" 'a b.data'
	expect_equal "$(offers diff other a)" 'a b.data'
	expect_equal "$(offers run --last 5 -- dstrace-vm-s)" dstrace-vm-stats
	expect_equal "$(offers run --last = 5 dstrace-vm-s)" dstrace-vm-stats
	expect_equal "$(offers record -b pt -- dstrace sho)" show
}

run_tests "$@"

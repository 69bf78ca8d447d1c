# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion of dstrace, for bash-completion. Commands and options come from --help.

_dstrace_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$*" -- "$cur")
}

# The options that a help text names, before its examples.
_dstrace_options() {
	sed '/^Examples\?:/,$d' | grep -Eo -- '(^|[[( ])(--[a-z][a-z-]*|-[a-zA-Z]\b)' | tr -d '[( '
}

# Prints "OPTION PLACEHOLDER" for each that is shown with a value.
_dstrace_valued_options() {
	grep -Eo -- '(-[a-zA-Z], )?--[a-z-]+ ([A-Z]+|[a-z]+\|)' | sed -E 's/^(-.), (.* (.*))/\1 \3\n\2/'
}

_dstrace_formats() {
	case $1 in
	run | show) echo text raw json ;;
	export) echo perfetto folded lcov autofdo ;;
	*) echo text json ;;
	esac
}

# _dstrace_value COMMAND OPTION PLACEHOLDER
_dstrace_value() {
	case $2 in
	-b | --backend) _dstrace_offer auto bts pt pebs emu ;;
	-e | --event) _dstrace_offer instructions branches loads stores ;;
	-p | --pid) _pids ;;
	--sysroot) _filedir -d ;;
	--gdb) _filedir ;;
	--by) _dstrace_offer function edge line addr data ;;
	--color) _dstrace_offer auto always never ;;
	--decoder) _dstrace_offer fast libipt ;;
	--format) _dstrace_offer "$(_dstrace_formats "$1")" ;;
	*) [[ $3 != FILE* && $3 != ELF* ]] || _filedir ;;
	esac
}

# Sets $start to the word that begins the command to be traced, if it is at or before the cursor.
_dstrace_find_command() {
	for ((start = 2; start <= cword; start++)); do
		if ((start < cword)) && [[ ${words[start]} == -- ]]; then
			((++start))
			return 0
		fi
		[[ ${words[start]} ]] || continue
		[[ ${words[start]} == -* ]] || return 0
		[[ ! ${placeholders[${words[start]}]-} ]] || ((++start))
	done
	return 1
}

# COMP_WORDS is also split at = and :, so the word has another number there.
_dstrace_complete_command() {
	local before offset=0

	printf -v before %s "${words[@]:0:start}"
	while [[ $before ]] && ((offset < COMP_CWORD)); do
		before=${before#"${COMP_WORDS[offset++]}"}
	done
	_command_offset "$offset"
}

_dstrace() {
	local cur prev words cword split program help option placeholder start
	local -A placeholders=()

	_init_completion -s -n : || return
	program=${words[0]/#\~\//$HOME/}
	if ((cword == 1)); then
		_dstrace_offer --help --version \
			"$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\).*/\1/p')"
		return
	fi

	help=$("$program" "${words[1]}" --help 2>/dev/null) || return
	# Other commands borrow options of these two, and only name them.
	while read -r option placeholder; do
		placeholders[$option]=$placeholder
	done < <({ "$program" record --help && "$program" show --help && echo "$help"; } |
		_dstrace_valued_options)

	if [[ $help == *'-- COMMAND'* ]] && _dstrace_find_command; then
		_dstrace_complete_command
	elif [[ ${placeholders[$prev]-} ]] || $split; then
		_dstrace_value "${words[1]}" "$prev" "${placeholders[$prev]-}"
	elif [[ $cur != -* && ${words[1]} == diff ]]; then
		_filedir
	else
		_dstrace_offer --help "$(_dstrace_options <<<"$help" | sort -u)"
	fi
}

complete -F _dstrace dstrace

# SPDX-License-Identifier: GPL-2.0
#
# dstrace COMMAND --help | awk -f from-help.awk -v command=COMMAND -v summary=TEXT
# prints the command's page, less its title line. So the two cannot disagree.

function escaped(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return text ~ /^\./ ? "\\&" text : text
}

function section(name) {
	if (current ~ /^EXAMPLE/)
		print ".fi"
	if (name != current)
		print ".SH " name
	if (name ~ /^EXAMPLE/)
		print ".nf"
	current = name
	blank = 0
}

# The options or the name that begin a line, with a placeholder such as FILE.
function print_entry(line,    tag, word) {
	do {
		match(line, /^[^ ]+ ?/)
		word = substr(line, 1, RLENGTH)
		line = substr(line, RLENGTH + 1)
		tag = tag (word ~ /^[[A-Z]/ ? "\\fI" : "\\fB") escaped(word)
	} while (word ~ /^-/ && line ~ /^[-[A-Z]/)
	sub(/ $/, "", tag)
	print ".TP\n" tag "\\fR"
	sub(/^ +/, "", line)
	if (line != "")
		print escaped(line)
}

BEGIN { print ".SH NAME\ndstrace\\-" command " \\- " escaped(summary) }

/^$/ { blank = 1; next }

sub(/^Usage: /, "") || (current == "SYNOPSIS" && !blank && sub(/^ +/, "")) {
	if (current == "SYNOPSIS" && /^dstrace/)
		print ".br"
	section("SYNOPSIS")
	line = escaped($0)
	sub(/^dstrace [a-z]+/, "\\fB&\\fR", line)
	print line
	next
}

/^[A-Z][a-z ]*:$/ { section(toupper(substr($0, 1, length($0) - 1))); next }

current ~ /^EXAMPLE/ && sub(/^  /, "") { print escaped($0); next }

/^  [^ ]/ {
	if (current == "SYNOPSIS" || current == "DESCRIPTION")
		section("OPTIONS")
	print_entry(substr($0, 3))
	blank = 0
	next
}

{
	if (current == "SYNOPSIS")
		section("DESCRIPTION")
	else if (current ~ /^EXAMPLE/)
		section("NOTES")
	if (blank)
		print ".PP"
	blank = 0
	sub(/^ +/, "")
	print escaped($0)
}

END {
	section("SEE ALSO")
	print ".BR dstrace (1),"
	print "for backends, gaps, exit statuses and the environment."
}

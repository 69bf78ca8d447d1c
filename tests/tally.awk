# SPDX-License-Identifier: GPL-2.0
#
# Reads the TAP of one job of tests/run. Prints a line for each test file, with the
# diagnostics of what failed, and writes "PASSED FAILED SKIPPED" to the file "totals".

function fail(what) {
	report = report "FAIL " what "\n" notes
	notes = ""
	failed++
}

function end_file(trouble) {
	if (trouble)
		fail(label ": " trouble)
	printf "%s%-4s %-44s %3d passed, %d failed, %d skipped\n", report, failed ? "FAIL" : "ok",
		label, passed, failed, skipped
	all_passed += passed
	all_failed += failed
	all_skipped += skipped
	passed = failed = skipped = 0
	label = report = notes = ""
}

verbose { print }

/^=== begin / {
	label = $3
	begun[label] = 1
	plan = -1
	next
}

/^=== end / {
	count = passed + failed + skipped
	if (plan < 0)
		end_file("no plan; exit status " $3)
	else if (count != plan || !count)
		end_file(count " results of " plan "; exit status " $3)
	else
		end_file($3 && !failed ? "exit status " $3 : "")
	next
}

/^1\.\.[0-9]+/ {
	plan = substr($1, 4) + 0
	next
}

/^not ok / {
	fail(label ": " substr($0, 8))
	next
}

/^ok / {
	if (toupper($0) ~ /# *SKIP/) {
		report = report "skip " label ": " substr($0, 4) "\n"
		skipped++
	} else {
		passed++
	}
	notes = ""
	next
}

NF { notes = notes "     " $0 "\n" }

END {
	if (label)
		end_file("it never ended")
	for (i = split(expected, labels, " "); i; i--) {
		label = labels[i]
		if (!(label in begun))
			end_file("it never began")
	}
	if (job_status) {
		while ((getline line < errors) > 0)
			notes = notes "     " line "\n"
		label = job
		end_file("exit status " job_status)
	}
	if (job ~ /^guest/ || seconds >= 10)
		printf "     %s took %d s\n", job, seconds
	print all_passed, all_failed, all_skipped > totals
}

// SPDX-License-Identifier: GPL-2.0
#include "comparison.h"
#include "common/file_watcher.h"
#include "common/input.h"
#include "show/source_files.h"

int comparison_open(struct comparison *comparison, const struct dstrace_diff_options *options,
		    const char *sysroot, struct dstrace_error *error)
{
	struct dstrace_diff_run *runs = comparison->runs;
	const struct dstrace_diff_pair *pair;
	const struct dstrace_diff_file *file;
	int err = 0;

	for (int i = 0; i < 2 && !err; i++) {
		err = dstrace_trace_open(comparison->names[i], &runs[i].trace, error)
			      ?: dstrace_trace_watch_files(runs[i].trace, &file_watcher, error);
		if (!err)
			err = input_check_unbroken(runs[i].trace, comparison->names[i], error);
		if (!err && sysroot)
			err = dstrace_trace_set_sysroot(runs[i].trace, sysroot, error);
		if (!err)
			err = input_open_symbols(runs[i].trace, &runs[i].symbols, error);
	}
	if (!err)
		err = dstrace_diff_open(&runs[0], &runs[1], options, &comparison->diff, error);
	while (!err && (pair = dstrace_diff_pair(comparison->diff, comparison->pairs))) {
		comparison->pairs++;
		comparison->differing += pair->outcome != DSTRACE_DIFF_EQUAL;
		comparison->common += pair->common;
	}
	for (size_t i = 0; !err && (file = dstrace_diff_file(comparison->diff, i)); i++)
		comparison->builds |= file->rebuilt;
	return err;
}

void comparison_close(struct comparison *comparison)
{
	source_files_free(comparison->sources);
	dstrace_diff_close(comparison->diff);
	for (int i = 0; i < 2; i++) {
		dstrace_symbols_close(comparison->runs[i].symbols);
		dstrace_trace_close(comparison->runs[i].trace);
	}
}

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The files of two runs: which are the same build, and which are compared. */
#ifndef DSTRACE_DIFF_FILES_H
#define DSTRACE_DIFF_FILES_H

#include <dstrace/diff.h>

#include "model/object_file.h"

struct stub_table {
	uint64_t start, end; /* offsets in the file */
};

struct diff_file {
	struct dstrace_diff_file shown;
	const struct object *object;   /* NULL stands for all that is not mapped */
	const struct diff_file *build; /* the same for all copies of one build, in both runs */
	struct diff_file *partner;     /* another build of it in the other run, or NULL */
	struct rebuild *rebuild;       /* of the two, once files_compare_builds() has been called */
	int side;
	bool judged; /* @shown has its treatment */
	bool ran;
	struct build_id build_id;
	struct digest digest;
	struct object_file content; /* open while there is no build id to compare */

	/* These are 0 if the file is missing. */
	ARRAY(struct stub_table) plt;
	unsigned int bits;
};

/* It starts as all zeros, but for what is above the blank line. */
struct diff_files {
	const struct dstrace_diff_options *options;
	const struct machine *machines[2];
	bool has_kernel; /* a run traced that too */

	/* The file that the options name, or else the main program. */
	struct diff_file *subjects[2];
	bool compares_builds;
	ARRAY(struct rebuild *) rebuilds;
	struct arena arena;
	struct table by_object;
	ARRAY(struct diff_file *) all;
	ARRAY(struct dstrace_diff_file) listed;
};

/* Sets the subject of one run. False if there is no memory. */
bool files_set_subject(struct diff_files *files, int side, const struct object *object);

/* Once both subjects are set. @object may be NULL. Returns NULL if there is no memory. */
struct diff_file *files_find(struct diff_files *files, int side, const struct object *object);

/* From now on, each file that has a partner has a rebuild too. False if there is no memory. */
bool files_compare_builds(struct diff_files *files);

/* Fills @files->listed with those that ran, once for each path. False if there is no memory. */
bool files_list(struct diff_files *files);

void files_free(struct diff_files *files);

#endif

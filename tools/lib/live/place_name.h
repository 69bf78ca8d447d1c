/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The forms in which the user names a start or a stop. */
#ifndef DSTRACE_LIVE_PLACE_NAME_H
#define DSTRACE_LIVE_PLACE_NAME_H

#include <limits.h>
#include <linux/dstrace.h>

#include <dstrace/recorder.h>

/* NAME[:LINE][@OBJECT][#COUNT] */
struct place_name {
	char name[2 * PATH_MAX]; /* a function, a source file or START-END */
	unsigned int line;	 /* or 0 */
	const char *object;	 /* lies within @name; or NULL */
	uint64_t count;		 /* or 0 */
};

int place_name_parse(struct place_name *place, const char *text, struct dstrace_error *error);

/* START-END. An empty range gets a size of 0. */
bool parse_addresses(const char *text, struct dstrace_ioc_range *range);

/* Whether reaching any byte of that stop ends the trace, as opposed to a counted entry. */
bool stop_is_range(const struct dstrace_recorder_options *options, size_t index);
size_t count_range_stops(const struct dstrace_recorder_options *options);

#endif

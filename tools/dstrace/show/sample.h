/* SPDX-License-Identifier: GPL-2.0 */
/* What the formats share for printing a sample: its locations, registers and branches. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "printer.h"

struct sample_places {
	const struct label *code;
	const struct dstrace_location *data; /* NULL if there is no data address */
};

extern const char *const sample_register_names[DSTRACE_REG_COUNT];

/* False, with a failure of the output, if there is no memory. */
bool sample_find_places(struct printer *printer, const struct dstrace_item *item,
			const struct dstrace_sample *sample, struct sample_places *places);

/* A bit for each register to print. */
uint32_t sample_wanted_registers(const struct printer *printer,
				 const struct dstrace_sample *sample);

/* For the @flags of an entry in a branch stack: a word such as "call", or NULL if it is unknown. */
const char *sample_branch_type(uint64_t flags);

#define SAMPLE_BRANCH_MARKS 7

/* Likewise, a word for each flag, and then that for the type. Returns how many. */
size_t sample_branch_marks(uint64_t flags, const char *marks[SAMPLE_BRANCH_MARKS]);

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Finding and repairing BTS records whose source address is wrong because of a CPU erratum. */
#ifndef DSTRACE_DECODE_BTS_CHECK_H
#define DSTRACE_DECODE_BTS_CHECK_H

#include "model/code.h"

enum bts_verdict {
	BTS_FITS, /* perhaps after a repair */
	BTS_WRONG_SOURCE,
	BTS_NO_MEMORY,
};

struct bts_checker;

bool bts_needs_check(unsigned int family, unsigned int model, unsigned int trace_flags);

/* For a recording with so many @threads. NULL if there is no memory. */
struct bts_checker *bts_checker_open(unsigned int family, unsigned int model, struct code *code,
				     size_t threads);

/* The branches of the thread with @index must come in order. */
enum bts_verdict bts_check(struct bts_checker *checker, size_t index, const struct code_view *view,
			   struct dstrace_branch *branch);
void bts_check_gap(struct bts_checker *checker, size_t index, enum dstrace_loss reason);

/* @checker may be NULL. */
void bts_checker_close(struct bts_checker *checker);

#endif

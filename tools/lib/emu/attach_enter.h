/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Putting the translator into a process whose threads are held. */
#ifndef DSTRACE_EMU_ATTACH_ENTER_H
#define DSTRACE_EMU_ATTACH_ENTER_H

#include "emu/attach_survey.h"
#include "emu/image.h"

struct entering {
	struct pool *pool;
	int pool_fd;
	struct image *image; /* linked for a place that is free */
	bool may_use_socket;

	const char *why;  /* of a refusal */
	uint64_t awaited; /* as in struct door */
};

/* After a refusal, the process is as it was. */
int enter_process(struct freeze *freeze, const struct survey *survey, struct entering *entering);

#endif

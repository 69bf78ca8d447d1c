/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What a process has of ours, from this trace or from one whose recorder was killed. */
#ifndef DSTRACE_EMU_ATTACH_SURVEY_H
#define DSTRACE_EMU_ATTACH_SURVEY_H

#include "emu/attach_freeze.h"
#include "emu/image_facts.h"

struct span {
	uint64_t start;
	uint64_t end;
};

struct found_image {
	struct door door;
	struct image_facts facts;
};

struct survey {
	struct span vdso;
	ARRAY(struct span) mappings; /* all of them */
	ARRAY(struct span) pools;
	ARRAY(struct found_image) images;
};

/* @door is the offset of emu_door in an image. Free @survey even if it fails. */
int survey_take(struct survey *survey, pid_t tid, int memory, uint64_t door);
void survey_free(struct survey *survey);

/* Whether such a thread runs the translator, or under it. */
bool survey_is_inside(const struct survey *survey, const struct registers *regs);
bool survey_is_free(const struct survey *survey, uint64_t start, uint64_t size);

#endif

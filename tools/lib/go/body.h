/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the table says of the code of one function: its lines, and the calls inlined into it. */
#ifndef DSTRACE_GO_BODY_H
#define DSTRACE_GO_BODY_H

#include "go/table.h"

/* Calls are numbered from 0, each after the one that it is inside. -1 is none. */
struct go_call {
	bool has_code;
	uint32_t name;
	uint32_t site; /* the offset of an instruction that has the file and line of the call */
	unsigned int depth;
	int32_t outer;
	int32_t first_inner;
	int32_t next; /* inside the same one */
};

/* It starts as all zeros but for the table, and can be used again. */
struct go_body {
	const struct go_table *table;
	uint64_t data; /* from Go 1.18 on, what references to data count from */
	struct go_function function;
	uint64_t size;
	go_sequence files;
	go_sequence lines;
	go_sequence innermost; /* the numbers of calls */
	ARRAY(struct go_call) calls;
	int32_t first_call;
};

/* Both return 0 or a negative errno. After -EBADMSG @body has what was sound, perhaps no size. */
int go_body_prepare(struct go_body *body);
int go_body_read(struct go_body *body, uint64_t index);

void go_body_free(struct go_body *body);

#endif

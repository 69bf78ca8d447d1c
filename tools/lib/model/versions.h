/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The versions of each page of code that changed during a recording, and the stretches in which it
 * is not known which of them ran. They outrank whatever is mapped there. Process -1 is the kernel.
 */
#ifndef DSTRACE_MODEL_VERSIONS_H
#define DSTRACE_MODEL_VERSIONS_H

#include "base/arena.h"
#include "base/array.h"
#include "base/table.h"

#include <sys/types.h>

#define CODE_PAGE_SIZE 4096

/* Code that the recording holds, compressed. */
struct code_copy {
	uint64_t position;
	pid_t pid; /* -1 is the kernel */
	uint64_t address;
	uint32_t size;
	uint32_t packed_size;
	uint64_t offset;      /* in the recording */
	const uint8_t *bytes; /* or NULL; instead, plain and in memory */
};

struct code_moment {
	uint64_t position;
};

typedef ARRAY(struct code_moment) moment_list;

/* It starts as all zeros. */
struct versions {
	struct arena arena;
	struct table processes; /* by pid: the newest struct process_versions */
	struct table pages;	/* the numbers of those that have a version, in any process */
	moment_list changes;	/* at which any code changed, in order */
	bool end_at_mappings;	/* as in an emulated recording, which tells of no page that goes */
	moment_list losses;	/* at which all that was known was lost */
};

/* What is known of an address. */
struct code_state {
	const struct code_copy *copy; /* or NULL for what is mapped there */
	size_t certain;		      /* so many bytes, up to the end of the page; 0 in doubt */
	bool transient;		      /* the page changes at some time, in some process */
};

/* While building, in the order of positions. False says that there is no memory. */

/* The process is new, or has a new program. */
bool versions_restart(struct versions *versions, uint64_t position, pid_t pid);
bool versions_map(struct versions *versions, uint64_t position, pid_t pid, uint64_t start,
		  uint64_t end);
/* A range of several pages covers only those that have versions. */
bool versions_doubt(struct versions *versions, uint64_t position, pid_t pid, uint64_t address,
		    uint64_t size);
/* A @copy of NULL hands the page back to what is mapped there. */
bool versions_add(struct versions *versions, uint64_t position, pid_t pid, uint64_t address,
		  const struct code_copy *copy);
bool versions_lose(struct versions *versions, uint64_t position);
/* For a change of code that is kept elsewhere. */
bool versions_note_change(struct versions *versions, uint64_t position);

/* The kernel's first copy was taken after these bytes began to change. */
bool versions_doubt_kernel_copy(struct versions *versions, uint64_t address, uint64_t size);

struct code_state versions_find(const struct versions *versions, uint64_t position, pid_t pid,
				uint64_t address);

/* Each copy, in no order. */
void versions_visit(const struct versions *versions,
		    void (*visit)(void *context, const struct code_copy *copy), void *context);

/* The first position that has the same code as @position, in any one address space. */
uint64_t versions_unchanged_since(const struct versions *versions, uint64_t position);

void versions_free(struct versions *versions);

#endif

/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The ptrace BTS interface that Linux had until 2.6.33. A module cannot extend
 * the system call, so these requests go to ptrace_bts(); docs/debuggers.md has
 * their arguments and errors.
 */
#ifndef DSTRACE_PTRACE_H
#define DSTRACE_PTRACE_H

#include <dstrace/base.h>

#define PTRACE_BTS_CONFIG 40
#define PTRACE_BTS_STATUS 41
#define PTRACE_BTS_SIZE	  42
#define PTRACE_BTS_GET	  43
#define PTRACE_BTS_CLEAR  44
#define PTRACE_BTS_DRAIN  45

#define PTRACE_BTS_O_TRACE  0x1 /* record user-mode branches */
#define PTRACE_BTS_O_SCHED  0x2 /* record arrivals and departures */
#define PTRACE_BTS_O_SIGNAL 0x4 /* signal the tracee when the buffer is full; do not wrap */
#define PTRACE_BTS_O_ALLOC  0x8 /* apply the size */

struct ptrace_bts_config {
	uint32_t size; /* of the buffer, in bytes */
	uint32_t flags;
	uint32_t signal;
	uint32_t bts_size; /* of a record; from STATUS */
};

enum bts_qualifier {
	BTS_INVALID, /* an empty slot, or the place where records were lost */
	BTS_BRANCH,
	BTS_TASK_ARRIVES,
	BTS_TASK_DEPARTS,
};

struct bts_struct {
	uint64_t qualifier; /* enum bts_qualifier */
	union {
		struct {
			uint64_t from; /* 0 if it is in the kernel */
			uint64_t to;
		} lbr;
		struct {
			uint64_t clock; /* CLOCK_MONOTONIC, in ns */
			pid_t pid;
		} event;
	} variant;
};

/*
 * Like ptrace(), for requests 40 to 45 on a stopped tracee and for PTRACE_DETACH,
 * which also frees the buffer. Returns -1 and sets errno on failure. Any thread
 * may call it.
 */
DSTRACE_API long ptrace_bts(int request, pid_t pid, void *addr, void *data);

/* Frees the buffers of tracees that have gone. Every ptrace_bts() does this too. */
DSTRACE_API void ptrace_bts_reap(void);

#endif

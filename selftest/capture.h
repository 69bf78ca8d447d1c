/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing the selftest's own code into a buffer, for the BTS and PEBS suites. */
#ifndef DSTRACE_SELFTEST_CAPTURE_H
#define DSTRACE_SELFTEST_CAPTURE_H

#include "core/base/ring.h"
#include "selftest/case.h"

#define GUARD_SIZE	256
#define GUARD_BYTE	0xa5

enum storage { IN_RING, IN_HARDWARE };

/* A cleared buffer between guard bytes, and what a Debug Store unit has put there. */
struct capture {
	struct dstrace_sink sink;
	void (*script)(struct capture *capture);
	struct dstrace_direct direct;
	struct dstrace_ring ring;
	struct dstrace_ring_state state;
	unsigned int gaps;
	unsigned int nmis;
	u64 noted[2];		/* the ring's head, where the script wants it */
	size_t size;
	u8 memory[] __aligned(64);
};

static inline void *capture_records(struct capture *capture)
{
	return capture->memory + GUARD_SIZE;
}

struct capture *capture_script(struct selftest_run *run, struct dstrace_config *config,
			       enum storage storage, size_t record_size, size_t size,
			       void (*script)(struct capture *));
int capture_check_guards(struct selftest_run *run, struct capture *capture, size_t usable);

#endif /* DSTRACE_SELFTEST_CAPTURE_H */

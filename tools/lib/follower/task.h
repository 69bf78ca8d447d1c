/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The follower's tasks. It has a process to itself, so its state is global. */
#ifndef DSTRACE_FOLLOWER_TASK_H
#define DSTRACE_FOLLOWER_TASK_H

#include "base/log.h"
#include "follower/clock.h"
#include "follower/process.h"
#include "follower/task_events.h"

struct task {
	pid_t tid;
	pid_t former_tid;	 /* until an exec that has changed it is logged; or 0 */
	struct process *process; /* NULL until its fork is seen */
	uint32_t id;		 /* of its tracer; 0 until it has one, with its events */
	struct task_events events;
	bool muted;   /* it is still ptraced, but no longer recorded */
	bool in_exec; /* its new image will be read from /proc */
	bool cut_off; /* the kernel has closed its events */

	bool waits; /* for us, with @status from waitpid() */
	int status;
	bool paced;   /* that stop is the pacer's */
	bool listens; /* in a group stop */
	bool looks;   /* it is to log a look at its next stop */
	uint64_t faults;
	unsigned int handled_looks;
	uint64_t sleeps;
	uint64_t restarted_sleep; /* the number of one that is a call's second try; or 0 */

	bool on_cpu;
	uint32_t cpu;
	uint64_t ready_since;  /* when it left its CPU with more to do; or 0 */
	uint64_t aux_tail;     /* what comes before has been sent or dropped */
	uint64_t aux_trusted;  /* the buffer may have been full from here on; or 0 */
	uint64_t sent_until;   /* the time of its last AUX record */
	uint32_t last_gap;     /* its reason plus 1, until data follows */
	struct queued *newest; /* in the queue, from its trace ring */
};

struct follower {
	const struct perf_driver *driver;
	struct dstrace_ioc_attach request;
	struct clock_reading started;
	uint64_t aux_size; /* as asked for; or 0 */
	int epoll;
	bool ending;
	ARRAY(struct task *) tasks;
	uint64_t time; /* of what is logged next */
};

extern struct follower follower;

static inline bool saves_code(void)
{
	return follower.request.flags & DSTRACE_F_SAVE_CODE;
}

/* Without memory the follower gives up, which the recorder reports. */
void *need(void *memory);
#define must_add(array, value) ((void)need(array_add(array, value) ? (array)->at : NULL))

struct task *task_find(pid_t tid);
/* Adds it if need be. */
struct task *task_get(pid_t tid);
void task_remove(struct task *task);

#endif

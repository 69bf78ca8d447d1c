/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A thread that does one caller's jobs in order. It starts with the first job. */
#ifndef DSTRACE_KEEP_WORKER_H
#define DSTRACE_KEEP_WORKER_H

#include <pthread.h>
#include <stdbool.h>

/* The first member of a block from malloc(), which is freed once it has run. */
struct job {
	void (*run)(struct job *job);
	struct job *next;
};

struct worker {
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct job *first; /* it stays here until it is done */
	struct job **end;
	size_t jobs;
	bool closing;
};

void worker_init(struct worker *worker);

/* If no thread can be made, the caller runs the job. */
void worker_add(struct worker *worker, struct job *job);

/*
 * Waits until at most @jobs are left, or for @milliseconds unless that is -1. Returns whether so
 * few are. With none left, the caller may touch whatever the jobs do.
 */
bool worker_wait(struct worker *worker, size_t jobs, int milliseconds);

/* Does the remaining jobs first. */
void worker_end(struct worker *worker);

#endif

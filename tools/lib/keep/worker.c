// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "keep/worker.h"

static void *do_jobs(void *argument)
{
	struct worker *worker = argument;

	pthread_mutex_lock(&worker->lock);
	while (worker->first || !worker->closing) {
		struct job *job = worker->first;

		if (!job) {
			pthread_cond_wait(&worker->changed, &worker->lock);
			continue;
		}
		pthread_mutex_unlock(&worker->lock);
		job->run(job);
		pthread_mutex_lock(&worker->lock);
		worker->first = job->next;
		if (!--worker->jobs)
			worker->end = &worker->first;
		free(job);
		pthread_cond_broadcast(&worker->changed);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

void worker_init(struct worker *worker)
{
	*worker = (struct worker){ .end = &worker->first };
	pthread_mutex_init(&worker->lock, NULL);
	pthread_cond_init(&worker->changed, NULL);
}

/* The thread takes none of the caller's signals, and gets EFBIG in place of SIGXFSZ. */
static bool start_thread(struct worker *worker)
{
	pthread_attr_t attributes;
	sigset_t all;

	if (worker->has_thread || pthread_attr_init(&attributes))
		return worker->has_thread;
	sigfillset(&all);
	worker->has_thread = !pthread_attr_setsigmask_np(&attributes, &all) &&
			     !pthread_create(&worker->thread, &attributes, do_jobs, worker);
	pthread_attr_destroy(&attributes);
	return worker->has_thread;
}

void worker_add(struct worker *worker, struct job *job)
{
	if (!start_thread(worker)) {
		job->run(job);
		free(job);
		return;
	}
	pthread_mutex_lock(&worker->lock);
	job->next = NULL;
	*worker->end = job;
	worker->end = &job->next;
	worker->jobs++;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
}

bool worker_wait(struct worker *worker, size_t jobs, int milliseconds)
{
	int64_t end = clock_in_ns(CLOCK_MONOTONIC) + milliseconds * (NS_PER_SECOND / 1000);
	struct timespec deadline = { end / NS_PER_SECOND, end % NS_PER_SECOND };
	bool few, late = !milliseconds;

	pthread_mutex_lock(&worker->lock);
	while (worker->jobs > jobs && !late) {
		if (milliseconds < 0)
			pthread_cond_wait(&worker->changed, &worker->lock);
		else
			late = pthread_cond_clockwait(&worker->changed, &worker->lock,
						      CLOCK_MONOTONIC, &deadline);
	}
	few = worker->jobs <= jobs;
	pthread_mutex_unlock(&worker->lock);
	return few;
}

void worker_end(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->closing = true;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
	if (worker->has_thread)
		pthread_join(worker->thread, NULL);
}

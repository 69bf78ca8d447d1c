// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "keep/cache_fill.h"
#include "keep/copier.h"

/* Each holds two descriptors, and 1,024 is a usual limit. */
#define MOST_JOBS 128

struct job {
	struct kept_file file;
	struct job *next;
	char path[];
};

struct copier {
	struct cache_filler filler; /* the thread's, while there are jobs */
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct job *first; /* it stays here until it is done */
	struct job **end;
	size_t jobs;
	bool closing;
};

static void close_file(struct kept_file *file)
{
	part_close(&file->part);
	if (file->root != OUR_ROOT)
		close(file->root);
}

static void *do_jobs(void *argument)
{
	struct copier *copier = argument;

	pthread_mutex_lock(&copier->lock);
	while (copier->first || !copier->closing) {
		struct job *job = copier->first;

		if (!job) {
			pthread_cond_wait(&copier->changed, &copier->lock);
			continue;
		}
		pthread_mutex_unlock(&copier->lock);
		cache_fill(&copier->filler, &job->file);
		close_file(&job->file);
		pthread_mutex_lock(&copier->lock);
		copier->first = job->next;
		if (!--copier->jobs)
			copier->end = &copier->first;
		free(job);
		pthread_cond_broadcast(&copier->changed);
	}
	pthread_mutex_unlock(&copier->lock);
	return NULL;
}

struct copier *copier_open(void)
{
	struct copier *copier = calloc(1, sizeof(*copier));

	if (copier) {
		cache_filler_init(&copier->filler);
		pthread_mutex_init(&copier->lock, NULL);
		pthread_cond_init(&copier->changed, NULL);
		copier->end = &copier->first;
	}
	return copier;
}

/* The thread takes none of the caller's signals, and gets EFBIG in place of SIGXFSZ. */
static bool start_thread(struct copier *copier)
{
	pthread_attr_t attributes;
	sigset_t all;

	if (copier->has_thread || pthread_attr_init(&attributes))
		return copier->has_thread;
	sigfillset(&all);
	copier->has_thread = !pthread_attr_setsigmask_np(&attributes, &all) &&
			     !pthread_create(&copier->thread, &attributes, do_jobs, copier);
	pthread_attr_destroy(&attributes);
	return copier->has_thread;
}

static void wait_for_at_most(struct copier *copier, size_t jobs)
{
	while (copier->jobs > jobs)
		pthread_cond_wait(&copier->changed, &copier->lock);
}

void copier_add(struct copier *copier, struct part file, int root, const char *path,
		const struct file_id *id)
{
	struct kept_file kept = { .part = file, .root = root, .path = path, .id = *id };
	struct job *job;

	/* With no jobs the filler is ours. A warm cache then needs no thread at all. */
	pthread_mutex_lock(&copier->lock);
	job = !copier->jobs && cache_is_filled(&copier->filler, &kept)
		      ? NULL
		      : malloc(sizeof(*job) + strlen(path) + 1);
	if (job && start_thread(copier)) {
		*job = (struct job){ .file = kept };
		job->file.path = memcpy(job->path, path, strlen(path) + 1);
		wait_for_at_most(copier, MOST_JOBS - 1);
		*copier->end = job;
		copier->end = &job->next;
		copier->jobs++;
		pthread_cond_broadcast(&copier->changed);
	} else {
		if (job)
			cache_fill(&copier->filler, &kept);
		close_file(&kept);
		free(job);
	}
	pthread_mutex_unlock(&copier->lock);
}

int copier_wait(struct copier *copier, struct dstrace_error *error)
{
	const struct dstrace_error *problem = &copier->filler.problem;

	pthread_mutex_lock(&copier->lock);
	wait_for_at_most(copier, 0);
	pthread_mutex_unlock(&copier->lock);
	return problem->code ? dstrace_fail(error, problem->code, "%s", problem->message) : 0;
}

void copier_close(struct copier *copier)
{
	if (!copier)
		return;
	pthread_mutex_lock(&copier->lock);
	copier->closing = true;
	pthread_cond_broadcast(&copier->changed);
	pthread_mutex_unlock(&copier->lock);
	if (copier->has_thread)
		pthread_join(copier->thread, NULL);
	cache_filler_end(&copier->filler);
	free(copier);
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "keep/cache_fill.h"
#include "keep/copier.h"
#include "keep/worker.h"

/* Each holds two descriptors, and 1,024 is a usual limit. */
#define MOST_JOBS 64

struct copy_job {
	struct job job;
	struct cache_filler *filler;
	struct kept_file file;
	char path[];
};

struct copier {
	struct worker worker;
	struct cache_filler filler;
};

static void close_file(struct kept_file *file)
{
	part_close(&file->part);
	if (file->root != OUR_ROOT)
		close(file->root);
}

static void run_copy(struct job *job)
{
	struct copy_job *copy = (struct copy_job *)job;

	cache_fill(copy->filler, &copy->file);
	close_file(&copy->file);
}

struct copier *copier_open(void)
{
	struct copier *copier = malloc(sizeof(*copier));

	if (copier) {
		worker_init(&copier->worker);
		cache_filler_init(&copier->filler);
	}
	return copier;
}

void copier_add(struct copier *copier, struct part file, int root, const char *path,
		const struct file_id *id)
{
	struct kept_file kept = { .part = file, .root = root, .path = path, .id = *id };
	/* So a warm cache needs no thread. */
	bool is_there =
		worker_wait(&copier->worker, 0, 0) && cache_is_filled(&copier->filler, &kept);
	struct copy_job *copy = is_there ? NULL : malloc(sizeof(*copy) + strlen(path) + 1);

	if (!copy) {
		close_file(&kept);
		return;
	}
	*copy = (struct copy_job){ .job.run = run_copy, .filler = &copier->filler, .file = kept };
	copy->file.path = memcpy(copy->path, path, strlen(path) + 1);
	worker_wait(&copier->worker, MOST_JOBS - 1, -1);
	worker_add(&copier->worker, &copy->job);
}

int copier_wait(struct copier *copier, struct dstrace_error *error)
{
	const struct dstrace_error *problem = &copier->filler.problem;

	worker_wait(&copier->worker, 0, -1);
	return problem->code ? dstrace_fail(error, problem->code, "%s", problem->message) : 0;
}

void copier_close(struct copier *copier)
{
	if (!copier)
		return;
	worker_end(&copier->worker);
	cache_filler_end(&copier->filler);
	free(copier);
}

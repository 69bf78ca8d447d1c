// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The caller's thread reads pieces of PT into a ring of jobs. Any thread may claim a job, and count
 * the parts of it that can be decoded without the pieces before. The caller's thread then settles
 * the jobs in order: it decodes what lies between those parts, and so reports every gap itself.
 *
 * The lock guards @added, @claimed, @ending, and each job's @ready.
 */
#include <pthread.h>
#include <signal.h>

#include "backend_pt/pt_edges.h"
#include "base/error.h"
#include "decode/block_pool.h"

#define RING_JOBS  64
#define RING_BYTES (4 << 20)

/* A shorter trace is not worth a thread, unless it fills the ring with small pieces. */
#define LEAST_SHARED_BYTES (1 << 20)

struct edge_job {
	struct dstrace_item item; /* a gap, or whose piece it is */
	struct pt_work work;
	void *copy; /* of its bytes; NULL if it is settled before the next is read */
	bool ready;
	int result;
	struct pt_counted counted[AHEAD_PARTS];
};

struct counter {
	struct job_pool *pool;
	pthread_t thread;
	struct pt_decoder *decoder;
	struct tally tally;
	int result;
};

struct job_pool {
	struct dstrace_cursor *cursor;
	const struct dstrace_edges_options *options;
	size_t threads; /* wanted, with the caller's */
	size_t started;
	struct counter counters[DSTRACE_JOBS_MAX];
	struct block_pool *blocks; /* NULL until there are threads to share it */
	size_t room;		   /* for jobs */
	size_t bytes;		   /* in the ring */
	struct pt_batch batch;

	pthread_mutex_t lock;
	pthread_cond_t has_job;
	pthread_cond_t has_result;
	size_t added;
	size_t claimed;
	size_t settled;
	bool ending;
	struct edge_job jobs[RING_JOBS];
};

static bool is_wanted(const struct job_pool *pool, const struct edge_job *job)
{
	return !pool->options->thread || pool->options->thread == job->item.thread;
}

/* Called with the lock held, which it drops while it counts. */
static void count_job(struct counter *counter)
{
	struct job_pool *pool = counter->pool;
	struct edge_job *job = &pool->jobs[pool->claimed++ % RING_JOBS];

	pthread_mutex_unlock(&pool->lock);
	if (pool->room > 1 && job->work.state && is_wanted(pool, job))
		job->result = pt_decoder_count_ahead(counter->decoder, &job->work.piece,
						     &job->work.view, job->counted);
	pthread_mutex_lock(&pool->lock);
	job->ready = true;
	pthread_cond_signal(&pool->has_result);
}

static void *run_counter(void *argument)
{
	struct counter *counter = argument;
	struct job_pool *pool = counter->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->ending) {
		if (pool->claimed < pool->added)
			count_job(counter);
		else
			pthread_cond_wait(&pool->has_job, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	counter->result = pt_decoder_flush(counter->decoder);
	return NULL;
}

static bool open_counter(struct job_pool *pool, struct counter *counter)
{
	struct pt_decoder_options options = pt_cursor_decoding(pool->cursor);

	options.tally = &counter->tally;
	counter->pool = pool;
	counter->decoder = pt_decoder_open(&options);
	if (counter->decoder)
		pt_decoder_share(counter->decoder, pool->blocks);
	return counter->decoder;
}

/* A thread that cannot be started is no error. All signals are blocked in the new ones. */
static void start_threads(struct job_pool *pool)
{
	sigset_t all, before;

	pool->blocks = block_pool_open();
	pt_decoder_share(pool->counters[0].decoder, pool->blocks);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	while (pool->started < pool->threads) {
		struct counter *counter = &pool->counters[pool->started];

		if (open_counter(pool, counter) &&
		    !pthread_create(&counter->thread, NULL, run_counter, counter)) {
			pool->started++;
		} else {
			pt_decoder_close(counter->decoder);
			pool->threads = pool->started;
		}
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void tell_gap(const struct job_pool *pool, const struct edge_job *job)
{
	if (pool->options->gap && is_wanted(pool, job))
		pool->options->gap(pool->options->context, &job->item);
}

static int decode(struct job_pool *pool, struct edge_job *job, size_t start, size_t end)
{
	struct counter *counter = &pool->counters[0];
	struct pt_piece part = job->work.piece;
	struct pt_batch *batch = &pool->batch;
	bool wanted = is_wanted(pool, job);
	int result;

	part.bytes += start;
	part.size = end - start;
	pt_decoder_begin(counter->decoder, job->work.state, &part, &job->work.view, wanted);
	while ((result = pt_decoder_next(counter->decoder, batch)) > 0) {
		if (wanted && !tally_add(&counter->tally, job->work.view.space, batch->branches,
					 batch->count, 1))
			return -ENOMEM;
		if (batch->loss) {
			job->item.type = DSTRACE_ITEM_GAP;
			job->item.loss = batch->loss;
			job->item.cause = batch->cause;
			tell_gap(pool, job);
		}
	}
	return result;
}

static int settle(struct job_pool *pool, struct edge_job *job)
{
	int err = job->result;
	size_t done = 0;

	if (!job->work.state) {
		tell_gap(pool, job);
		return 0;
	}
	pt_work_prepare(&job->work);
	for (size_t i = 0; i < AHEAD_PARTS && !err; i++) {
		const struct pt_counted *counted = &job->counted[i];

		if (!counted->end)
			continue;
		err = decode(pool, job, done, counted->start);
		*job->work.state = counted->state;
		done = counted->end;
	}
	return err ? err : decode(pool, job, done, job->work.piece.size);
}

static int settle_oldest(struct job_pool *pool)
{
	struct edge_job *job = &pool->jobs[pool->settled % RING_JOBS];
	int err;

	pthread_mutex_lock(&pool->lock);
	while (!job->ready) {
		if (pool->claimed < pool->added)
			count_job(&pool->counters[0]);
		else
			pthread_cond_wait(&pool->has_result, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	err = settle(pool, job);
	pool->bytes -= job->work.piece.size;
	free(job->copy);
	pool->settled++;
	return err;
}

/* Returns 1, 0 at the end of the trace, or a negative errno. */
static int add_job(struct job_pool *pool, struct dstrace_error *error)
{
	struct edge_job *job = &pool->jobs[pool->added % RING_JOBS];
	struct pt_piece *piece = &job->work.piece;
	int found = pt_cursor_next_work(pool->cursor, &job->work, error);

	if (found <= 0 || (!job->work.state && pool->cursor->item.type != DSTRACE_ITEM_GAP))
		return found;
	if (pool->options->progress)
		pool->options->progress(pool->options->context, pool->cursor);
	job->copy = NULL;
	if (pool->room > 1 && piece->size) {
		job->copy = malloc(piece->size);
		if (!job->copy)
			return dstrace_no_memory(error);
		piece->bytes = memcpy(job->copy, piece->bytes, piece->size);
	}
	pool->bytes += piece->size;
	job->item = pool->cursor->item;
	job->ready = false;
	job->result = 0;
	for (size_t i = 0; i < AHEAD_PARTS; i++)
		job->counted[i].end = 0;
	pthread_mutex_lock(&pool->lock);
	pool->added++;
	pthread_cond_signal(&pool->has_job);
	pthread_mutex_unlock(&pool->lock);
	return 1;
}

static int count_all(struct job_pool *pool, struct dstrace_error *error)
{
	int found = 1;

	while (found > 0 || pool->settled < pool->added) {
		bool is_full =
			pool->added - pool->settled == pool->room || pool->bytes >= RING_BYTES;

		if (found > 0 && pool->started < pool->threads &&
		    (is_full || pool->bytes >= LEAST_SHARED_BYTES))
			start_threads(pool);
		if (found > 0 && !is_full)
			found = add_job(pool, error);
		else if (settle_oldest(pool))
			return dstrace_no_memory(error);
	}
	return found;
}

/* Leaves all the counts in the first tally. Returns 0 or -ENOMEM. */
static int end_threads(struct job_pool *pool)
{
	struct counter *first = &pool->counters[0];
	int err;

	pthread_mutex_lock(&pool->lock);
	pool->ending = true;
	pthread_cond_broadcast(&pool->has_job);
	pthread_mutex_unlock(&pool->lock);
	err = pt_decoder_flush(first->decoder);
	pt_decoder_close(first->decoder);
	for (struct counter *counter = first + 1; counter < first + pool->started; counter++) {
		pthread_join(counter->thread, NULL);
		pt_decoder_close(counter->decoder);
		if (counter->result || !tally_merge(&first->tally, &counter->tally))
			err = -ENOMEM;
		free(counter->tally.slots);
	}
	while (pool->settled < pool->added)
		free(pool->jobs[pool->settled++ % RING_JOBS].copy);
	return err;
}

int pt_count_edges(struct dstrace_cursor *cursor, const struct dstrace_edges_options *options,
		   struct tally *tally, struct dstrace_error *error)
{
	struct job_pool *pool = calloc(1, sizeof(*pool));
	int err;

	if (!pool)
		return dstrace_no_memory(error);
	pool->cursor = cursor;
	pool->options = options;
	pool->threads = pt_cursor_threads(cursor);
	pool->room = pool->threads > 1 ? RING_JOBS : 1;
	pool->started = 1;
	pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	pool->has_job = pool->has_result = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	if (open_counter(pool, &pool->counters[0])) {
		err = count_all(pool, error);
		if (end_threads(pool))
			err = dstrace_no_memory(error);
	} else {
		err = dstrace_no_memory(error);
	}
	*tally = pool->counters[0].tally;
	free(pool->blocks);
	free(pool);
	return err;
}

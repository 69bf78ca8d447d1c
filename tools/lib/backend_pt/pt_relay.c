// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The reader's thread reads work into a ring of jobs, and takes them out in order. In between, any
 * thread may claim a job and decode it into pages. Only the reader touches the file and the cursor.
 *
 * The lock guards what follows it in the relay, and each job's @stage. The rest of a claimed job is
 * its claimer's. The reader alone changes @oldest, @added and @helper_count, so it may read them at
 * any time.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend_pt/pt_relay.h"
#include "base/error.h"

#define RING_JOBS  128
#define RING_BYTES (1 << 20)

/* Less PT than this is decoded before another thread has learnt its code. */
#define THREADS_FROM_BYTES (128 << 10)

/* More would only wait for the reader. */
#define HELPERS_MOST 7

/* Each thread has a cache of the code. Once the process is this large, those are given up. */
#define RESIDENT_MOST	  (160 << 20)
#define WEIGH_EVERY_BYTES (32 << 10)

#define PAGE_BYTES  (128 << 10)
#define PAGES_AHEAD 48 /* while as many are in use, only the oldest job is claimed */
#define JOB_PAGES   64 /* a piece with more branches is left to the reader */

/* Batches, back to back. Each ends after the last branch that it has. */
struct page {
	struct page *next;
	size_t used;
	_Alignas(struct pt_batch) char bytes[PAGE_BYTES];
};

enum stage {
	JOB_WAITING,
	JOB_CLAIMED,
	JOB_DONE,
};

struct job {
	struct dstrace_item item; /* this and the next are the cursor's, as of this work */
	struct step step;
	struct pt_work work;
	uint8_t *bytes;	 /* the lead, and then the piece */
	size_t lead;	 /* the end of the piece before, from a PSB on; may be 0 */
	uint64_t before; /* the number of that piece's job, or 0 */

	enum stage stage;
	bool complete; /* @pages has all of its batches */
	struct pt_state assumed;
	struct pt_state reached;
	struct page *pages;
};

struct helper {
	struct pt_relay *relay;
	pthread_t thread;
	struct pt_decoder *decoder;
};

struct pt_relay {
	struct dstrace_cursor *cursor;
	int found; /* by the latest read */
	struct dstrace_error error;
	size_t bytes;	   /* in the ring */
	uint64_t read;	   /* bytes so far */
	bool holding;	   /* the reader has the oldest job, */
	struct page *page; /* and its next batch is here */
	size_t offset;

	size_t helpers_wanted; /* 0 once they have been started */
	struct helper helpers[HELPERS_MOST];
	size_t unweighed; /* bytes since the last look at the memory */
	bool frugal;	  /* the reader leaves all jobs to one helper */

	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint64_t oldest; /* jobs are numbered from 1 */
	uint64_t added;	 /* the number of the next */
	size_t helper_count;
	_Atomic bool no_memory;
	size_t pages_used;
	struct page *free_pages;
	struct job jobs[RING_JOBS];
};

static struct job *job_at(struct pt_relay *relay, uint64_t number)
{
	return &relay->jobs[number % RING_JOBS];
}

static size_t batch_size(const struct pt_batch *batch)
{
	return (const char *)(batch->branches + batch->count) - (const char *)batch;
}

/* NULL if there is no memory. */
static struct page *take_page(struct pt_relay *relay)
{
	struct page *page;

	pthread_mutex_lock(&relay->lock);
	page = relay->free_pages ?: calloc(1, sizeof(*page));
	if (page) {
		relay->free_pages = page->next;
		relay->pages_used++;
		page->next = NULL;
		page->used = 0;
	}
	pthread_mutex_unlock(&relay->lock);
	return page;
}

/* Returns 0 or -ENOMEM. */
static int decode_job(struct pt_relay *relay, struct job *job, struct pt_decoder *decoder)
{
	const struct pt_piece lead = { .bytes = job->bytes, .size = job->lead };
	struct page *page = job->pages = take_page(relay);
	struct pt_work work = job->work;
	size_t pages = 1;
	int result;

	if (!page)
		return -ENOMEM;
	work.state = &job->reached;
	pt_decoder_begin(decoder, work.state, &lead, &work.view, false);
	while ((result = pt_decoder_next(decoder, (struct pt_batch *)page->bytes)) > 0)
		;
	if (result)
		return result;
	pt_work_prepare(&work);
	job->assumed = job->reached;
	job->complete = true;
	pt_decoder_begin(decoder, work.state, &work.piece, &work.view, false);
	for (;;) {
		struct pt_batch *batch = (struct pt_batch *)(page->bytes + page->used);

		result = pt_decoder_next(decoder, batch);
		if (result <= 0)
			return result;
		page->used += batch_size(batch);
		if (page->used + sizeof(*batch) <= PAGE_BYTES)
			continue;
		page->next = pages++ < JOB_PAGES ? take_page(relay) : NULL;
		if (!page->next)
			job->complete = false;
		page = page->next ?: page;
		page->used = 0;
	}
}

/* Puts the best guess there is in @job->reached, for the lead to go on from. False if none is. */
static bool guess_start(struct pt_relay *relay, struct job *job)
{
	const struct job *before = job_at(relay, job->before);

	if (job->work.begins_stream) {
		job->reached = (struct pt_state){ 0 };
	} else if (job->before < relay->oldest) {
		job->reached = *job->work.state;
	} else if (before->stage == JOB_DONE) {
		job->reached = before->reached;
	} else {
		if (job->lead)
			job->reached = (struct pt_state){ 0 };
		return job->lead;
	}
	job->lead = 0;
	return true;
}

static struct job *claim_job(struct pt_relay *relay)
{
	uint64_t end = relay->added;

	if (relay->pages_used >= PAGES_AHEAD && relay->oldest < end)
		end = relay->oldest + 1;
	for (uint64_t number = relay->oldest; number < end && !relay->no_memory; number++) {
		struct job *job = job_at(relay, number);

		if (job->stage == JOB_WAITING && guess_start(relay, job)) {
			job->stage = JOB_CLAIMED;
			return job;
		}
	}
	return NULL;
}

/* Called with the lock held, which it drops meanwhile. With no @decoder it waits. */
static void work_or_wait(struct pt_relay *relay, struct pt_decoder *decoder)
{
	struct job *job = decoder ? claim_job(relay) : NULL;
	int err;

	if (!job) {
		pthread_cond_wait(&relay->changed, &relay->lock);
		return;
	}
	pthread_mutex_unlock(&relay->lock);
	err = decode_job(relay, job, decoder);
	pthread_mutex_lock(&relay->lock);
	if (err)
		relay->no_memory = true;
	job->stage = JOB_DONE;
	pthread_cond_broadcast(&relay->changed);
}

static void *run_helper(void *argument)
{
	struct helper *helper = argument;
	struct pt_relay *relay = helper->relay;

	pthread_mutex_lock(&relay->lock);
	while (helper < relay->helpers + relay->helper_count)
		work_or_wait(relay, helper->decoder);
	pthread_mutex_unlock(&relay->lock);
	return NULL;
}

static bool process_is_large(void)
{
	int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	char text[64] = "";
	const char *resident;

	if (fd < 0)
		return false;
	resident = read(fd, text, sizeof(text) - 1) > 0 ? strchr(text, ' ') : NULL;
	close(fd);
	return resident && strtoull(resident, NULL, 10) * getpagesize() > RESIDENT_MOST;
}

/* A thread that cannot be started is no error. All signals are blocked in the new ones. */
static void start_helpers(struct pt_relay *relay)
{
	sigset_t all, before;

	if (process_is_large())
		relay->helpers_wanted = 1;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_mutex_lock(&relay->lock);
	for (; relay->helper_count < relay->helpers_wanted; relay->helper_count++) {
		struct helper *helper = &relay->helpers[relay->helper_count];

		helper->relay = relay;
		helper->decoder = pt_cursor_take_decoder(relay->cursor);
		if (!helper->decoder || pthread_create(&helper->thread, NULL, run_helper, helper)) {
			pt_decoder_close(helper->decoder);
			break;
		}
	}
	pthread_mutex_unlock(&relay->lock);
	relay->helpers_wanted = 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Returns the decoder that it had. */
static struct pt_decoder *end_last_helper(struct pt_relay *relay)
{
	struct helper *helper;

	pthread_mutex_lock(&relay->lock);
	helper = &relay->helpers[--relay->helper_count];
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	pthread_join(helper->thread, NULL);
	return helper->decoder;
}

/* One cache at a time, and last the reader's own, which it then needs only after a wrong guess. */
static void save_memory(struct pt_relay *relay)
{
	struct pt_cursor *pt = pt_of(relay->cursor);
	struct pt_decoder *empty;

	if (!relay->helper_count || relay->frugal || relay->unweighed < WEIGH_EVERY_BYTES)
		return;
	relay->unweighed = 0;
	if (!process_is_large())
		return;
	if (relay->helper_count > 1) {
		pt_decoder_close(end_last_helper(relay));
		return;
	}
	empty = pt_decoder_open(&pt->decoding);
	if (empty) {
		pt_decoder_close(pt->decoder);
		pt->decoder = empty;
		relay->frugal = true;
	}
}

/* Sets @job->before. Returns the lead, if there is a short one that is likely to guess right. */
static struct pt_piece find_lead(struct pt_relay *relay, struct job *job, uint64_t number)
{
	struct pt_piece lead = { 0 };
	size_t skipped;

	while (--number >= relay->oldest && job_at(relay, number)->work.state != job->work.state)
		;
	job->before = number < relay->oldest ? 0 : number;
	if (!job->before)
		return lead;
	lead = job_at(relay, number)->work.piece;
	skipped = lead.size - MIN(lead.size, job->work.piece.size / 2);
	skipped += psb_last(lead.bytes + skipped, lead.size - skipped);
	if (!psb_has_address(lead.bytes + skipped, lead.size - skipped))
		skipped = lead.size;
	return (struct pt_piece){ .bytes = lead.bytes + skipped, .size = lead.size - skipped };
}

/* Returns as pt_cursor_next_work() does. */
static int read_job(struct pt_relay *relay, uint64_t number)
{
	struct job *job = job_at(relay, number);
	struct pt_piece *piece = &job->work.piece, lead;
	int found = pt_cursor_next_work(relay->cursor, &job->work, &relay->error);

	if (found <= 0)
		return found;
	job->item = relay->cursor->item;
	job->step = relay->cursor->step;
	job->stage = job->work.state ? JOB_WAITING : JOB_DONE;
	job->complete = false;
	if (!job->work.state)
		return 1;
	lead = find_lead(relay, job, number);
	job->lead = lead.size;
	job->bytes = malloc(lead.size + piece->size + 1);
	if (!job->bytes)
		return dstrace_no_memory(&relay->error);
	if (lead.size)
		memcpy(job->bytes, lead.bytes, lead.size);
	if (piece->size)
		memcpy(job->bytes + lead.size, piece->bytes, piece->size);
	piece->bytes = job->bytes + lead.size;
	relay->bytes += piece->size;
	relay->read += piece->size;
	return 1;
}

static void put_cursor_at(struct pt_relay *relay, const struct job *job)
{
	relay->cursor->item = job->item;
	relay->cursor->step = job->step;
}

/* Many jobs at a time, so that threads are seldom woken for a few bytes. */
static void fill_ring(struct pt_relay *relay)
{
	uint64_t added = relay->added;

	if (relay->found <= 0 || added - relay->oldest > RING_JOBS / 2 ||
	    relay->bytes > RING_BYTES / 2)
		return;
	if (added > 1)
		put_cursor_at(relay, job_at(relay, added - 1));
	while (added - relay->oldest < RING_JOBS && relay->bytes < RING_BYTES &&
	       (relay->found = read_job(relay, added)) > 0)
		added++;
	pthread_mutex_lock(&relay->lock);
	relay->added = added;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	if (relay->read >= THREADS_FROM_BYTES && relay->helpers_wanted)
		start_helpers(relay);
}

static void drop_oldest(struct pt_relay *relay)
{
	struct job *job = job_at(relay, relay->oldest);
	size_t pages;

	relay->bytes -= job->work.piece.size;
	relay->unweighed += job->work.piece.size;
	free(job->bytes);
	job->bytes = NULL;
	pthread_mutex_lock(&relay->lock);
	pages = relay->pages_used;
	for (struct page *page; (page = job->pages); relay->pages_used--) {
		job->pages = page->next;
		page->next = relay->free_pages;
		relay->free_pages = page;
	}
	relay->oldest++;
	/* Helpers that are far ahead sleep until there is much to do. */
	if ((pages > PAGES_AHEAD / 2 && relay->pages_used <= PAGES_AHEAD / 2) ||
	    (relay->oldest < relay->added && job_at(relay, relay->oldest)->stage == JOB_WAITING))
		pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
}

int pt_relay_next_work(struct pt_relay *relay, struct pt_work *work, struct dstrace_error *error)
{
	struct job *job;

	relay->page = NULL;
	if (relay->holding)
		drop_oldest(relay);
	relay->holding = false;
	save_memory(relay);
	fill_ring(relay);
	*work = (struct pt_work){ 0 };
	if (relay->oldest == relay->added)
		return relay->found ? dstrace_fail(error, relay->found, "%s", relay->error.message)
				    : 0;
	job = job_at(relay, relay->oldest);
	pthread_mutex_lock(&relay->lock);
	while (relay->helper_count && job->stage != JOB_DONE && !relay->no_memory)
		work_or_wait(relay, relay->frugal ? NULL : pt_of(relay->cursor)->decoder);
	pthread_mutex_unlock(&relay->lock);
	if (relay->no_memory)
		return dstrace_no_memory(error);
	relay->holding = true;
	put_cursor_at(relay, job);
	*work = job->work;
	return 1;
}

bool pt_relay_accept(struct pt_relay *relay)
{
	const struct job *job = job_at(relay, relay->oldest);

	if (!job->complete || !pt_states_agree(&job->assumed, job->work.state))
		return false;
	*job->work.state = job->reached;
	relay->page = job->pages;
	relay->offset = 0;
	return true;
}

struct pt_batch *pt_relay_next_batch(struct pt_relay *relay)
{
	struct pt_batch *batch;

	for (; relay->page && relay->offset == relay->page->used; relay->offset = 0)
		relay->page = relay->page->next;
	if (!relay->page)
		return NULL;
	batch = (struct pt_batch *)(relay->page->bytes + relay->offset);
	relay->offset += batch_size(batch);
	return batch;
}

struct pt_relay *pt_relay_open(struct dstrace_cursor *cursor, size_t threads)
{
	struct pt_relay *relay = calloc(1, sizeof(*relay));

	if (!relay)
		return NULL;
	relay->cursor = cursor;
	relay->found = 1;
	relay->error.size = sizeof(relay->error);
	relay->helpers_wanted = MIN(threads - 1, HELPERS_MOST);
	relay->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	relay->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	relay->oldest = relay->added = 1;
	return relay;
}

void pt_relay_close(struct pt_relay *relay)
{
	if (!relay)
		return;
	while (relay->helper_count) {
		struct pt_decoder *decoder = end_last_helper(relay);

		pt_cursor_leave_decoder(relay->cursor, decoder, !relay->no_memory);
	}
	while (relay->oldest < relay->added)
		drop_oldest(relay);
	for (struct page *page; (page = relay->free_pages); free(page))
		relay->free_pages = page->next;
	free(relay);
}

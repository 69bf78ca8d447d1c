// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "array.h"
#include "fiber_spool.h"

#define EVENTS_A_READ 256

struct event {
	struct dstrace_frame frame;
	const struct dstrace_stack *stack; /* the thread's, for what does not change */
	const char *thread_name;
	uint64_t time;
	uint64_t branches;
	uint16_t depth;
	uint8_t exit;
	bool leaves;
	bool whole;
	bool mappings_lost;
	bool fiber_guessed;
};

/* Events of one turn that lie together in the file. */
struct spooled_run {
	uint32_t fiber;
	uint32_t turn;
	uint64_t first;
	uint64_t count;
};

static const char *folder(void)
{
	const char *named = getenv("TMPDIR");

	return named && *named ? named : "/var/tmp";
}

static FILE *open_scratch(void)
{
	FILE *file = NULL;
	char *path;
	int fd;

	if (asprintf(&path, "%s/dstrace-fibers.XXXXXX", folder()) < 0)
		return NULL;
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0 && (unlink(path) || !(file = fdopen(fd, "w"))))
		close(fd);
	free(path);
	return file;
}

static struct spooled_run *find_run(struct fiber_spool *spool, const struct dstrace_stack *stack)
{
	struct spooled_run *runs = spool->runs;

	if (spool->count && runs[spool->count - 1].turn == stack->turn)
		return &runs[spool->count - 1];
	runs = array_grow(runs, &spool->room, spool->count, sizeof(*runs));
	if (!runs)
		return NULL;
	spool->runs = runs;
	runs[spool->count] = (struct spooled_run){ stack->fiber, stack->turn, spool->events, 0 };
	return &runs[spool->count++];
}

void fiber_spool_add(struct fiber_spool *spool, const struct tracked_frame *tracked,
		     const enum dstrace_exit *exit, uint64_t time)
{
	const struct dstrace_stack *stack = tracked->stack;
	struct spooled_run *run;
	struct event event;

	if (spool->failure)
		return;
	memset(&event, 0, sizeof(event)); /* its padding is written too */
	event.frame = *tracked->frame;
	event.stack = stack;
	event.thread_name = stack->thread_name;
	event.time = time;
	event.branches = stack->branches;
	event.depth = tracked->depth;
	event.exit = exit ? *exit : 0;
	event.leaves = exit;
	event.whole = stack->whole;
	event.mappings_lost = stack->mappings_lost;
	event.fiber_guessed = stack->fiber_guessed;
	if (!spool->file)
		spool->file = open_scratch();
	run = spool->file ? find_run(spool, stack) : NULL;
	if (!run || fwrite_unlocked(&event, sizeof(event), 1, spool->file) != 1) {
		spool->failure = errno ?: ENOMEM;
		return;
	}
	run->count++;
	spool->events++;
}

static int compare_runs(const void *left, const void *right)
{
	const struct spooled_run *a = left, *b = right;

	if (a->fiber != b->fiber)
		return a->fiber < b->fiber ? -1 : 1;
	if (a->turn != b->turn)
		return a->turn < b->turn ? -1 : 1;
	return (a->first > b->first) - (a->first < b->first);
}

struct player {
	const struct frame_sink *sink;
	struct fiber_joiner joiner;
	struct dstrace_stack stack;
	struct event events[EVENTS_A_READ];
};

static bool play_event(struct player *player, const struct spooled_run *run,
		       const struct event *event)
{
	const struct tracked_frame tracked = { &player->stack, &event->frame, event->depth,
					       run->fiber };

	player->stack = (struct dstrace_stack){
		.size = sizeof(player->stack),
		.index = event->stack->index,
		.thread = event->stack->thread,
		.cpu = event->stack->cpu,
		.time = event->time,
		.branches = event->branches,
		.thread_name = event->thread_name,
		.whole = event->whole,
		.mappings_lost = event->mappings_lost,
		.fiber = run->fiber,
		.turn = run->turn,
		.fiber_guessed = event->fiber_guessed,
	};
	if (event->leaves)
		return fiber_joiner_leave(&player->joiner, player->sink, &tracked, event->exit);
	fiber_joiner_enter(&player->joiner, player->sink, &tracked);
	return true;
}

static void play_run(struct fiber_spool *spool, struct player *player,
		     const struct spooled_run *run, const int *stop)
{
	for (uint64_t done = 0; done < run->count && !spool->failure && !*stop;
	     done += EVENTS_A_READ) {
		size_t count = MIN(run->count - done, EVENTS_A_READ);

		if (pread(fileno(spool->file), player->events, count * sizeof(struct event),
			  (run->first + done) * sizeof(struct event)) !=
		    (ssize_t)(count * sizeof(struct event)))
			spool->failure = EIO;
		for (size_t i = 0; i < count && !spool->failure; i++) {
			if (!play_event(player, run, &player->events[i]))
				spool->failure = ENOMEM;
		}
	}
}

void fiber_spool_play(struct fiber_spool *spool, const struct frame_sink *sink,
		      void (*end)(void *context), const int *stop)
{
	struct player player = { .sink = sink };

	if (!spool->count || spool->failure)
		return;
	if (fflush(spool->file))
		spool->failure = errno;
	qsort(spool->runs, spool->count, sizeof(*spool->runs), compare_runs);
	for (size_t i = 0; i < spool->count; i++) {
		play_run(spool, &player, &spool->runs[i], stop);
		if (i + 1 < spool->count && spool->runs[i + 1].fiber == spool->runs[i].fiber)
			continue;
		fiber_joiner_finish(&player.joiner, sink);
		end(sink->context);
	}
}

int fiber_spool_check(const struct fiber_spool *spool, struct dstrace_error *error)
{
	if (spool->failure && error) {
		error->code = -spool->failure;
		(void)snprintf(
			error->message, sizeof(error->message),
			"cannot keep the calls of fibers in %s: %s. Set TMPDIR to a folder that has room.",
			folder(), strerror(spool->failure));
	}
	return -spool->failure;
}

void fiber_spool_close(struct fiber_spool *spool)
{
	if (spool->file)
		(void)fclose(spool->file);
	free(spool->runs);
}

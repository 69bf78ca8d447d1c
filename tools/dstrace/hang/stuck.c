// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "common/clock.h"
#include "common/own_code.h"
#include "show/backtrace.h"
#include "show/backtrace_frames.h"
#include "stuck.h"
#include "system_calls.h"

/* One interrupt can cause two looks. That of the signal, or else the first, is the truer. */
#define SAME_INTERRUPT_NS (NS_PER_SECOND / 4)
/* What was seen so long before the newest look, or had ended by then, is of an earlier interrupt.
 */
#define LONGEST_LOOK_NS	 (5ULL * NS_PER_SECOND)
#define LONGEST_DYING_NS NS_PER_SECOND

/* SYSCALL, or in 32-bit code SYSENTER and the INT 0x80 after it. */
#define LONGEST_RESTART 4

/* In 32-bit code the vDSO makes the call for the wrapper. */
#define WRAPPER_FRAMES 2

/* What the moments say of one thread. */
struct sighting {
	const struct dstrace_moment *look;
	uint64_t last_look; /* its time */

	/* Only for the first thread of a process. */
	const struct dstrace_moment *exit;
	bool parted; /* it took its own looks at the signal, so a thread with none had ended */
};

static bool has_registers(const struct dstrace_moment *moment)
{
	return moment && moment->register_mask & 1 << DSTRACE_REG_IP;
}

/* A signal or a look may wake a thread, so that another look finds it just outside its call. */
static bool is_beside(const struct dstrace_moment *call, const struct dstrace_moment *moment)
{
	return call->call >= 0 && moment->call < 0 &&
	       call->registers[DSTRACE_REG_SP] == moment->registers[DSTRACE_REG_SP] &&
	       call->registers[DSTRACE_REG_IP] - moment->registers[DSTRACE_REG_IP] <=
		       LONGEST_RESTART;
}

static bool is_better(const struct dstrace_moment *moment, const struct dstrace_moment *kept)
{
	if (!has_registers(kept) || !has_registers(moment))
		return !has_registers(kept);
	if (is_beside(kept, moment))
		return false;
	return is_beside(moment, kept) || (moment->signal && !kept->signal) ||
	       moment->time - kept->time > SAME_INTERRUPT_NS;
}

static void take_look(struct sighting *sighting, const struct dstrace_moment *moment)
{
	sighting->last_look = moment->time;
	if (is_better(moment, sighting->look))
		sighting->look = moment;
}

/* The index of the first thread of its process. Its id may have been used before. */
static size_t leader_of(const struct dstrace_trace *trace, const struct dstrace_thread *thread)
{
	for (size_t i = thread->index + 1; i--;) {
		if (dstrace_trace_thread(trace, i)->tid == thread->pid)
			return i;
	}
	return thread->index;
}

/* Returns the time of the newest look that was answered, or 0. */
static uint64_t read_moments(const struct dstrace_trace *trace, struct sighting *sightings,
			     int signal)
{
	const struct dstrace_moment *moment;
	uint64_t newest = 0;

	for (size_t i = 0; (moment = dstrace_trace_moment(trace, i)); i++) {
		if (moment->kind == DSTRACE_MOMENT_EXIT)
			sightings[leader_of(trace, moment->thread)].exit = moment;
		if (moment->kind != DSTRACE_MOMENT_LOOK ||
		    (signal && moment->signal && moment->signal != signal))
			continue;
		take_look(&sightings[moment->thread->index], moment);
		if (moment->signal)
			sightings[leader_of(trace, moment->thread)].parted = true;
		if (has_registers(moment))
			newest = MAX(newest, moment->time);
	}
	return newest;
}

/* After a stop the kernel goes on with a timed wait under another number. Its wrapper names it. */
static const char *find_restarted(const struct backtrace *backtrace)
{
	const char *name = NULL;

	for (size_t i = 0; i < MIN(backtrace->depth, WRAPPER_FRAMES) && !name; i++) {
		if (backtrace->frames[i].location->symbol)
			name = system_call_restarted_by(backtrace->frames[i].location->symbol);
	}
	return name;
}

static bool is_in_join(const struct backtrace *backtrace)
{
	for (size_t i = 0; i < backtrace->depth && is_system_code(backtrace->frames[i].location);
	     i++) {
		const char *symbol = backtrace->frames[i].location->symbol;

		if (symbol && strstr(symbol, "pthread_") && strstr(symbol, "join"))
			return true;
	}
	return false;
}

static void find_call(struct show *show, struct stuck_thread *stuck, const struct recent *recent)
{
	const struct dstrace_moment *moment = stuck->moment;
	bool is_32_bit = moment && moment->is_32_bit;
	bool joins = has_registers(moment) && is_in_join(&stuck->backtrace);

	stuck->call = moment ? moment->call : -1;
	stuck->in_call = stuck->call >= 0;
	/* A signal that kills the joined thread first ends the wait, just before the look. */
	if (!stuck->in_call && (!has_registers(moment) || (joins && moment->signal)))
		stuck->in_call = recent_system_call(show, recent, &stuck->call, &is_32_bit);
	stuck->call_name = system_call_name(stuck->call, is_32_bit);
	if (stuck->call_name && !strcmp(stuck->call_name, "restart_syscall"))
		stuck->call_name = find_restarted(&stuck->backtrace) ?: stuck->call_name;
	/* The value that its futex is expected to hold is that thread's id. */
	if (joins && stuck->call_name && !strncmp(stuck->call_name, "futex", strlen("futex")))
		stuck->joins = (pid_t)moment->registers[DSTRACE_REG_DX];
	stuck->descriptor = -1;
	if (moment && moment->call >= 0 && stuck->call_name &&
	    system_call_takes_descriptor(stuck->call_name))
		stuck->descriptor = (int)moment->arguments[0];
}

static void find_loop(struct show *show, struct stuck_thread *stuck, struct recent *recent,
		      struct thread_walk *walk)
{
	struct loop loop;

	if (stuck->in_call && !(stuck->call_name && system_call_naps(stuck->call_name)))
		return;
	/* A thread that spins on after the look soon overwrites the branches before it. */
	if (recent->count < RECENT_BRANCHES && stuck->thread->overwritten && walk->until) {
		walk->until = NULL;
		recent->count = 0;
		backtrace_walk(show, walk);
	}
	if (!walk->stack)
		return;
	loop = recent_loop(show, recent, walk->stack);
	for (size_t i = 0; loop.location && i < stuck->backtrace.depth; i++) {
		if (loop_holds(&loop, stuck->backtrace.frames[i].location)) {
			stuck->loop = loop;
			stuck->loop_frame = i;
			return;
		}
	}
}

static void examine(struct show *show, struct stuck_thread *stuck, struct recent *recent)
{
	struct thread_walk walk = { .thread = stuck->thread,
				    .until = stuck->moment,
				    .take = recent_take,
				    .context = recent };
	struct backtrace_sources sources = { .thread = stuck->thread };

	recent->count = 0;
	backtrace_walk(show, &walk);
	sources.stack = walk.stack;
	sources.space = walk.item.space;
	sources.moment = has_registers(stuck->moment) ? stuck->moment : NULL;
	backtrace_gather(show, &sources, &stuck->backtrace);
	find_call(show, stuck, recent);
	find_loop(show, stuck, recent, &walk);
}

static bool was_there(const struct sighting *sighting, const struct sighting *process, int signal,
		      uint64_t newest)
{
	const struct dstrace_moment *exit = process->exit;

	if (exit && exit->time + LONGEST_DYING_NS < newest)
		return false;
	if (sighting->look)
		return sighting->last_look + LONGEST_LOOK_NS >= newest;
	return exit && !process->parted && WIFSIGNALED(exit->status) &&
	       WTERMSIG(exit->status) == signal;
}

/* glibc ends a thread in start_thread(), where the number of the call is out of sight. */
static bool had_ended(const struct stuck_thread *stuck)
{
	const char *symbol =
		stuck->backtrace.depth ? stuck->backtrace.frames->location->symbol : NULL;

	if (stuck->call_name)
		return !strcmp(stuck->call_name, "exit");
	return stuck->in_call && symbol && !strcmp(symbol, "start_thread");
}

struct stuck_threads stuck_find(struct show *show, int signal)
{
	size_t count = dstrace_trace_info(show->trace)->threads;
	struct sighting *sightings = calloc(count + 1, sizeof(*sightings));
	struct stuck_threads found = { .at = calloc(count + 1, sizeof(*found.at)) };
	struct recent *recent = malloc(sizeof(*recent));
	uint64_t newest = 0;

	if (sightings && found.at && recent)
		newest = read_moments(show->trace, sightings, signal);
	else
		show->printer.out.failure = ENOMEM;
	for (size_t i = 0; i < count && !show->printer.out.failure; i++) {
		const struct dstrace_thread *thread = dstrace_trace_thread(show->trace, i);
		struct stuck_thread *stuck = &found.at[found.count];

		if (!was_there(&sightings[i], &sightings[leader_of(show->trace, thread)], signal,
			       newest))
			continue;
		*stuck = (struct stuck_thread){ .thread = thread, .moment = sightings[i].look };
		examine(show, stuck, recent);
		if (stuck->moment || !had_ended(stuck))
			found.count++;
		else
			free(stuck->backtrace.frames);
	}
	free(recent);
	free(sightings);
	return found;
}

static size_t next_real(const struct backtrace *backtrace, size_t index)
{
	while (index < backtrace->depth && !backtrace->frames[index].real_place)
		index++;
	return index;
}

static bool same_place(const struct backtrace_frame *a, const struct backtrace_frame *b)
{
	const struct dstrace_location *place = a->real_place ?: a->location;

	/* Code with no name and no file has one location for all its addresses. */
	return place == (b->real_place ?: b->location) &&
	       (place->has_offset || a->address == b->address);
}

/* A real stack lacks the frames that left by tail calls, so those count only where both have one.
 */
static bool same_frames(const struct backtrace *x, size_t i, const struct backtrace *y, size_t j)
{
	for (; i < x->depth && j < y->depth; i++, j++) {
		if (x->frames[i].real_place || y->frames[j].real_place) {
			i = next_real(x, i);
			j = next_real(y, j);
		}
		if (i == x->depth || j == y->depth)
			break;
		if (!same_place(&x->frames[i], &y->frames[j]))
			return false;
	}
	return next_real(x, i) == x->depth && next_real(y, j) == y->depth && x->end == y->end &&
	       x->too_deep == y->too_deep;
}

bool stuck_alike(const struct stuck_thread *a, const struct stuck_thread *b)
{
	const struct dstrace_location *loop = a->loop.location, *other = b->loop.location;

	if (a->in_call != b->in_call || a->call_name != b->call_name ||
	    (!a->call_name && a->call != b->call) || a->descriptor != b->descriptor ||
	    !loop != !other || has_registers(a->moment) != has_registers(b->moment))
		return false;
	if (loop && (loop->function != other->function || a->loop.first != b->loop.first ||
		     a->loop.last != b->loop.last))
		return false;
	return same_frames(&a->backtrace, loop ? a->loop_frame + 1 : 0, &b->backtrace,
			   loop ? b->loop_frame + 1 : 0);
}

void stuck_free(struct stuck_threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		free(threads->at[i].backtrace.frames);
	free(threads->at);
}

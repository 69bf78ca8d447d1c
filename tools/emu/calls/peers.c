// SPDX-License-Identifier: GPL-2.0
#include "calls/peers.h"
#include "base/libc.h"
#include "base/thread.h"
#include "calls/proc_path.h"
#include "emu/ids_ask.h"
#include "signals/poke.h"

/* A thread can be out of reach for any length of time, as in a vfork. It leaves when it can. */
#define PATIENCE_NS 10000000000ULL
#define NAP_NS	    200000
/* A thread that is leaving has this mask up to its last instruction of ours. */
#define ALL_BLOCKED "fffffffffffbfeff"

struct target {
	pid_t pid;
	bool can_run;
	bool blocks_all;
};

/* A debugger attaches to one thread after another, and the first has ended the tracers of all. */
static pid_t last_freed;

static bool look_at(struct target *target, pid_t id)
{
	char path[DESCRIPTOR_LINK_SIZE], text[PAGE];
	const char *pid;

	put_text(put_number(put_text(path, "/proc/"), id), "/status");
	if (!read_status(text, path))
		return false;
	pid = status_field(text, "Tgid:");
	target->pid = parse_number(&pid, 10);
	target->can_run = !strchr("TtZX", *status_field(text, "State:"));
	target->blocks_all =
		!strncmp(status_field(text, "SigBlk:"), ALL_BLOCKED, strlen(ALL_BLOCKED));
	return true;
}

/* The id in the recorder's PID namespace, or -1. */
static pid_t recorded_id(struct thread *self, pid_t id)
{
	pid_t found = 0;

	lock(&space.lock);
	for_each_thread(thread) {
		if (thread->tid == id && thread_is_traced(thread))
			found = thread->traced_tid;
	}
	unlock(&space.lock);
	return found ?: ids_translate(space.pool, self->tracer, id);
}

static struct emu_tracer *find_tracer(pid_t recorded)
{
	for (uint32_t i = 0; i < shared_load(&space.pool->used); i++) {
		struct emu_tracer *tracer = pool_tracer(space.pool, i);
		enum tracer_outcome outcome = shared_load(&tracer->outcome);

		if (shared_load(&tracer->state) >= TRACER_NEW && tracer->tid == recorded &&
		    !shared_load(&tracer->control.ended) &&
		    (outcome == OUTCOME_EXITED || outcome == OUTCOME_EMULATED))
			return tracer;
	}
	return NULL;
}

/* False while it is in an exec, and so has no handler for the poke. See await_pokes(). */
static bool try_poke(struct emu_tracer *tracer, pid_t pid, pid_t id, enum pool_miss why)
{
	bool has_handler;

	__atomic_fetch_add(&tracer->pokers, 1, __ATOMIC_SEQ_CST);
	has_handler = shared_load(&tracer->outcome) == OUTCOME_EXITED &&
		      !shared_load(&tracer->control.ended);
	if (has_handler && !poke(pid, id, why))
		last_freed = pid;
	__atomic_fetch_sub(&tracer->pokers, 1, __ATOMIC_SEQ_CST);
	return has_handler;
}

static bool may_wait(struct thread *thread, uint64_t since)
{
	return now_ns() - since < PATIENCE_NS && !shared_load(&thread->holding);
}

void peer_set_free(struct thread *thread, pid_t id, enum pool_miss why)
{
	pid_t recorded = id > 0 ? recorded_id(thread, id) : -1;
	uint64_t since = now_ns();
	struct target target;
	bool poked = false;

	while (may_wait(thread, since)) {
		struct emu_tracer *tracer = find_tracer(recorded);

		if (!look_at(&target, id) || target.pid == thread->pid)
			return;
		if (tracer && !poked)
			poked = try_poke(tracer, target.pid, id, why);
		if (!target.can_run || (poked && target.pid != last_freed) ||
		    (!tracer && !(target.blocks_all && target.pid == last_freed)))
			return;
		nap(NAP_NS);
	}
}

static bool is_loading(pid_t recorded)
{
	struct emu_tracer *tracer = find_tracer(recorded);

	return tracer &&
	       (shared_load(&tracer->outcome) == OUTCOME_EMULATED || shared_load(&tracer->loading));
}

void peer_await_program(struct thread *thread, pid_t id)
{
	pid_t recorded = id > 0 && id != thread->pid ? recorded_id(thread, id) : -1;
	struct target target;

	for (uint64_t since = now_ns(); is_loading(recorded) && look_at(&target, id) &&
					target.can_run && may_wait(thread, since);)
		nap(NAP_NS);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Each task of a session with triggers has a hardware breakpoint at each place of the phase. They
 * change no code, so the trace is the program's own. A breakpoint's handler only counts. The task
 * that completes a count changes the phase in task work, before it runs that instruction.
 *
 * Before the start every tracer is held: it logs mappings and forks, but its unit stays off.
 */
#include <linux/completion.h>
#include <linux/hw_breakpoint.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "core/device/references.h"
#include "core/device/session.h"
#include "core/hooks/ranges.h"
#include "core/percpu/log.h"
#include "core/percpu/tracer.h"

struct place {
	struct dstrace_range range;
	unsigned int trigger;
};

struct dstrace_triggers {
	struct place places[DSTRACE_AFTER_STOP][DSTRACE_MAX_PLACES];
	unsigned int place_count[DSTRACE_AFTER_STOP];
	u64 counts[DSTRACE_MAX_TRIGGERS];
	atomic64_t hits[DSTRACE_MAX_TRIGGERS];
	struct completion started;
	enum dstrace_phase phase;	/* under the session's mutex */
};

/* What a task's work has to do. */
enum {
	DUE_QUEUED,
	DUE_SEARCH,
	DUE_START,
	DUE_AWAIT_START,	/* another task has completed the count, and is about to start */
	DUE_STOP,
	DUE_FOLLOW_STOP,	/* likewise */
};

static struct dstrace_session *session_of(const struct dstrace_member *member)
{
	return member->args.config.owner;
}

static void describe_breakpoint(struct perf_event_attr *attr, unsigned long address)
{
	ptrace_breakpoint_init(attr);
	attr->bp_type = HW_BREAKPOINT_X;
	attr->bp_len = sizeof(long);
	attr->bp_addr = address ?: PAGE_SIZE;
	attr->disabled = !address;
}

static void arm(struct dstrace_member *member, enum dstrace_phase phase)
{
	struct dstrace_breakpoints *own = &member->breakpoints;
	bool is_over = phase == DSTRACE_AFTER_STOP || READ_ONCE(member->tracer->ended);
	struct perf_event_attr attr;
	unsigned int i;

	for (i = 0; i < DSTRACE_MAX_PLACES && own->events[i]; i++) {
		const struct perf_event_attr *old = &own->events[i]->attr;

		describe_breakpoint(&attr, is_over ? 0 : own->addresses[phase][i]);
		/* The event keeps its debug register, and the address is a user's. */
		if (attr.bp_addr != old->bp_addr || attr.disabled != old->disabled)
			WARN_ON_ONCE(modify_user_hw_breakpoint(own->events[i], &attr));
	}
}

static void find_places(const struct dstrace_triggers *triggers, struct mm_struct *mm,
			unsigned long addresses[][DSTRACE_MAX_PLACES])
{
	unsigned int phase, i;

	mmap_read_lock(mm);
	for (phase = triggers->phase; phase < DSTRACE_AFTER_STOP; phase++)
		for (i = 0; i < triggers->place_count[phase]; i++)
			addresses[phase][i] =
				dstrace_range_search(&triggers->places[phase][i].range, mm);
	mmap_read_unlock(mm);
}

/* Moves the breakpoints of all tasks that share the address space of @task. */
static void search(struct dstrace_session *session, struct task_struct *task)
{
	unsigned long addresses[DSTRACE_AFTER_STOP][DSTRACE_MAX_PLACES] = {};
	struct mm_struct *mm = get_task_mm(task);
	struct dstrace_member *member;
	unsigned long id;

	if (!mm)
		return;
	find_places(session->triggers, mm, addresses);
	xa_for_each(&session->members, id, member) {
		if (READ_ONCE(member->args.config.task->mm) != mm)
			continue;
		memcpy(member->breakpoints.addresses, addresses, sizeof(addresses));
		arm(member, session->triggers->phase);
	}
	mmput(mm);
}

static void log_reached(struct dstrace_tracer *tracer, void *unused)
{
	struct dstrace_log_header record = { .type = DSTRACE_LOG_REACHED, .size = sizeof(record) };

	if (!tracer->ended)
		dstrace_log(tracer, NULL, &record);
}

static void let_run(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->ended)
		return;
	WRITE_ONCE(tracer->config.held, false);
	dstrace_log_gap(tracer, DSTRACE_GAP_STARTED, 0);
	if (tracer->cpu != DSTRACE_NOWHERE)
		dstrace_log_switch_in(tracer, current, DSTRACE_IN_STARTED, 0);
}

static void log_stop(struct dstrace_tracer *tracer, void *unused)
{
	if (!tracer->ended)
		dstrace_log_gap(tracer, DSTRACE_GAP_STOPPED, 0);
}

/* A tracer's breakpoints are at the stops before it runs, so that it records no uncounted hit. */
static void enter_phase(struct dstrace_session *session, enum dstrace_phase phase)
{
	struct dstrace_member *member;
	unsigned long id;

	if (session->triggers->phase >= phase)
		return;
	session->triggers->phase = phase;
	xa_for_each(&session->members, id, member) {
		if (phase == DSTRACE_AFTER_STOP)
			dstrace_stop(member->tracer);
		arm(member, phase);
		if (phase == DSTRACE_BEFORE_STOP)
			dstrace_update(member->tracer, let_run, NULL);
	}
}

static void act(struct dstrace_task_work *work)
{
	struct dstrace_member *member = container_of(work, struct dstrace_member, breakpoints.work);
	struct dstrace_session *session = session_of(member);
	unsigned long due = xchg(&member->breakpoints.due, 0);
	struct dstrace_tracer *tracer;

	if (due & BIT(DUE_AWAIT_START)) {
		wait_for_completion_state(&session->triggers->started, DSTRACE_TASK_WORK_STATE);
		/* The place may be a stop too, so let the breakpoint fire again. */
		current_pt_regs()->flags &= ~X86_EFLAGS_RF;
	}

	mutex_lock(&session->mutex);
	/* A member that has been released has no events, and no tracer either. */
	tracer = member->breakpoints.events[0] ? member->tracer : NULL;
	if (due & BIT(DUE_SEARCH))
		search(session, current);
	if (tracer && (due & BIT(DUE_START)))
		dstrace_update(tracer, log_reached, NULL);
	if (due & BIT(DUE_START)) {
		enter_phase(session, DSTRACE_BEFORE_STOP);
		complete_all(&session->triggers->started);
	}
	if (due & (BIT(DUE_STOP) | BIT(DUE_FOLLOW_STOP)))
		enter_phase(session, DSTRACE_AFTER_STOP);
	if (tracer && (due & BIT(DUE_STOP)))
		dstrace_update(tracer, log_stop, NULL);
	mutex_unlock(&session->mutex);

	dstrace_member_put(member);
	dstrace_session_put(session);
}

/* In the member's task. */
static void ask_for(struct dstrace_member *member, unsigned int job)
{
	struct dstrace_breakpoints *own = &member->breakpoints;

	set_bit(job, &own->due);
	if (test_and_set_bit(DUE_QUEUED, &own->due) || !dstrace_task_work_add(current, &own->work))
		return;
	kref_get(&member->kref);
	kref_get(&session_of(member)->kref);
}

/* Asks for @last at the hit that completes the count, and for @later at each one after it. */
static void count_hit(struct dstrace_member *member, unsigned int trigger, int last, int later)
{
	struct dstrace_triggers *triggers = session_of(member)->triggers;
	u64 count = triggers->counts[trigger];
	u64 before = atomic64_fetch_add_unless(&triggers->hits[trigger], 1, count);

	if (before == count)
		ask_for(member, later);
	else if (before + 1 == count)
		ask_for(member, last);
}

static void on_breakpoint(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	struct dstrace_member *member = event->overflow_handler_context;
	struct dstrace_triggers *triggers = session_of(member)->triggers;
	struct dstrace_tracer *tracer = member->tracer;
	unsigned int i;

	/* The search switches off the breakpoints of a tracer that has ended. */
	if (READ_ONCE(tracer->ended)) {
		ask_for(member, DUE_SEARCH);
		return;
	}
	/* With START_ON_EXEC, this keeps the launcher's own calls out of the count. */
	if (!dstrace_is_started(tracer))
		return;
	if (READ_ONCE(tracer->config.held)) {
		count_hit(member, DSTRACE_TRIGGER_START, DUE_START, DUE_AWAIT_START);
		return;
	}
	for (i = 0; i < triggers->place_count[DSTRACE_BEFORE_STOP]; i++)
		if (member->breakpoints.events[i] == event)
			count_hit(member, triggers->places[DSTRACE_BEFORE_STOP][i].trigger,
				  DUE_STOP, DUE_FOLLOW_STOP);
}

static void on_new_code(struct dstrace_sink *sink)
{
	ask_for(container_of(sink, struct dstrace_rings, sink)->owner, DUE_SEARCH);
}

void dstrace_triggers_configure(struct dstrace_member *member)
{
	struct dstrace_triggers *triggers = session_of(member)->triggers;
	struct dstrace_config *config = &member->args.config;

	if (!triggers || !config->task)
		return;
	/* A task that comes after the stop is held for good. */
	config->held = triggers->phase != DSTRACE_BEFORE_STOP;
	config->new_code = on_new_code;
	member->breakpoints.work.run = act;
}

/* It reserves debug registers for both phases now, so that no later step can fail. */
int dstrace_triggers_join(struct dstrace_member *member, struct dstrace_refusal *why)
{
	struct dstrace_triggers *triggers = session_of(member)->triggers;
	struct task_struct *task = member->args.config.task;
	struct perf_event_attr attr;
	unsigned int count, i;

	if (!triggers)
		return 0;
	if (!task)
		return dstrace_refuse(why, -EINVAL, "the trace of a CPU cannot have triggers");
	count = max(triggers->place_count[DSTRACE_BEFORE_START],
		    triggers->place_count[DSTRACE_BEFORE_STOP]);
	describe_breakpoint(&attr, 0);
	for (i = 0; i < count; i++) {
		struct perf_event *event =
			register_user_hw_breakpoint(&attr, on_breakpoint, member, task);

		if (event == ERR_PTR(-ESRCH))
			return dstrace_refuse(why, -ESRCH, "the task has exited");
		if (IS_ERR(event))
			return dstrace_refuse(why, PTR_ERR(event),
					      "a start or a stop needs %u of the task's debug registers; remove a debugger's or perf's hardware breakpoints",
					      count);
		member->breakpoints.events[i] = event;
	}
	return 0;
}

void dstrace_triggers_arm(struct dstrace_member *member)
{
	if (session_of(member)->triggers)
		search(session_of(member), member->args.config.task);
}

/* Afterwards no handler runs for @member. */
void dstrace_triggers_leave(struct dstrace_member *member)
{
	unsigned int i;

	for (i = 0; i < DSTRACE_MAX_PLACES; i++) {
		unregister_hw_breakpoint(member->breakpoints.events[i]);
		member->breakpoints.events[i] = NULL;
	}
}

static int add_place(struct dstrace_triggers *triggers, const struct dstrace_ioc_place *given,
		     struct dstrace_refusal *why)
{
	bool is_start = given->trigger == DSTRACE_TRIGGER_START;
	enum dstrace_phase phase = is_start ? DSTRACE_BEFORE_START : DSTRACE_BEFORE_STOP;
	struct place *place;

	if (given->trigger >= DSTRACE_MAX_TRIGGERS || !triggers->counts[given->trigger])
		return dstrace_refuse(why, -EINVAL, "a place must name a trigger that has a count");
	if (given->start >= TASK_SIZE_MAX - sizeof(long) || (!given->start && given->fd == -1))
		return dstrace_refuse(why, -EINVAL, "%#llx is no address of user code",
				      given->start);
	if (triggers->place_count[phase] == DSTRACE_MAX_PLACES)
		return dstrace_refuse(why, -EINVAL,
				      "the start can have %d places, and the stops as many in all",
				      DSTRACE_MAX_PLACES);
	place = &triggers->places[phase][triggers->place_count[phase]++];
	place->trigger = given->trigger;
	place->range.start = given->start;
	return given->fd == -1 ? 0 : dstrace_range_set_file(&place->range, given->fd, why);
}

static int make_triggers(struct dstrace_session *session,
			 const struct dstrace_ioc_triggers *request, struct dstrace_refusal *why)
{
	struct dstrace_triggers *triggers;
	unsigned int i;
	int err = 0;

	if (session->triggers || session->serials)
		return dstrace_refuse(why, -EBUSY, "set triggers once, before the first attach");
	if (request->place_count > ARRAY_SIZE(request->places))
		return dstrace_refuse(why, -EINVAL, "place_count is too large");
	triggers = kzalloc(sizeof(*triggers), GFP_KERNEL_ACCOUNT);
	if (!triggers)
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
	memcpy(triggers->counts, request->counts, sizeof(triggers->counts));
	init_completion(&triggers->started);
	if (!triggers->counts[DSTRACE_TRIGGER_START])
		triggers->phase = DSTRACE_BEFORE_STOP;

	for (i = 0; i < request->place_count && !err; i++)
		err = add_place(triggers, &request->places[i], why);
	if (err)
		kfree(triggers);
	else
		session->triggers = triggers;
	return err;
}

int dstrace_triggers_set(struct dstrace_session *session, struct dstrace_ioc_triggers *request,
			 struct dstrace_refusal *why)
{
	unsigned int i;
	int err = 0;

	mutex_lock(&session->mutex);
	if (request->place_count)
		err = make_triggers(session, request, why);
	memset(request->hits, 0, sizeof(request->hits));
	for (i = 0; session->triggers && i < DSTRACE_MAX_TRIGGERS; i++)
		request->hits[i] = atomic64_read(&session->triggers->hits[i]);
	mutex_unlock(&session->mutex);
	return err;
}

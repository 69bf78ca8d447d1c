// SPDX-License-Identifier: GPL-2.0
/*
 * The sink that user space reads: a data ring and a log ring.
 *
 * Nothing is lost silently. A task is paused before a streaming ring fills.
 * What is lost all the same is counted under its cause, and nothing that came
 * after the loss is written until its gap is in the log.
 */
#include <linux/freezer.h>
#include <linux/sched/signal.h>

#include "core/base/word.h"
#include "core/device/ring_sink.h"
#include "core/hooks/kprobe_check.h"
#include "core/hooks/mappings.h"
#include "core/hooks/pause.h"
#include "core/percpu/log.h"
#include "core/percpu/tracepoints.h"

/*
 * Log room to leave free. Every record leaves enough for the gaps and the end record. Switches and
 * gaps leave a quarter of the log for mappings, which matter more.
 */
#define RESERVE_FOR_END		((DSTRACE_NR_GAP_REASONS + 1) * sizeof(struct dstrace_log_reason))
#define RESERVE_FOR_MAPS(rings)	((rings)->log.size / 4)

#define MIN_BUDGET		1024

static struct dstrace_rings *rings_of(struct dstrace_sink *sink)
{
	return container_of(sink, struct dstrace_rings, sink);
}

static size_t unread(const struct dstrace_ring *ring)
{
	return ring->size - dstrace_ring_room(ring);
}

static bool is_nearly_full(const struct dstrace_rings *rings)
{
	return dstrace_ring_room(&rings->data) < rings->pause_room ||
	       unread(&rings->log) > rings->log.size / 2;
}

/* It may have taken its SIGKILL already, and then no other signal would end a wait. */
static bool is_dying(const struct task_struct *task)
{
	return (READ_ONCE(task->flags) & (PF_EXITING | PF_SIGNALED)) ||
	       (READ_ONCE(task->signal->flags) & SIGNAL_GROUP_EXIT);
}

/*
 * Whether a ring has grown since the sink was last notified. In a trace of the kernel a
 * notification makes records itself, so one for every batch could occupy the CPU for ever.
 */
static bool has_news(const struct dstrace_rings *rings)
{
	return rings->data.head != dstrace_load_acquire(&rings->data_due) ||
	       rings->log.head != dstrace_load_acquire(&rings->log_due);
}

static bool pause_is_due(const struct dstrace_rings *rings)
{
	return rings->spec.pause && is_nearly_full(rings) && !atomic_read(&rings->work_pending) &&
	       !is_dying(rings->spec.pause);
}

/* The reader may have taken less than a batch: signal again before there is another. */
static bool signal_is_due(const struct dstrace_rings *rings)
{
	return rings->spec.signal && unread(&rings->data) >= rings->watermark &&
	       dstrace_load_acquire(&rings->signalled_tail) !=
	       dstrace_load_acquire(&rings->data.shared->tail);
}

static void notify_if_filling(struct dstrace_rings *rings)
{
	bool filling = unread(&rings->data) >= rings->watermark ||
		       unread(&rings->log) >= rings->log.size / 4 || is_nearly_full(rings);

	if (filling && has_news(rings))
		dstrace_notify(rings->sink.tracer);
}

static bool append_to_log(struct dstrace_rings *rings, struct dstrace_log_header *record,
			  size_t reserve)
{
	if (dstrace_ring_room(&rings->log) < record->size + reserve)
		return false;
	record->position = rings->data.head;
	rings->dated = record->position;
	dstrace_ring_write(&rings->log, record, record->size);
	return true;
}

static void count_loss(struct dstrace_rings *rings, enum dstrace_gap_reason reason, u64 records)
{
	__set_bit(reason, &rings->unlogged);
	if (!records)
		__set_bit(reason, &rings->uncounted);
	rings->lost[reason] += records;
}

/*
 * For a loss in the rings themselves. It has not come through dstrace_log_gap(), so trace it here.
 */
static void lose(struct dstrace_rings *rings, enum dstrace_gap_reason reason, u64 records)
{
	count_loss(rings, reason, records);
	trace_dstrace_gap(rings->sink.tracer, reason, records);
}

/* True once the log has every gap. */
static bool log_losses(struct dstrace_rings *rings, size_t reserve)
{
	while (rings->unlogged) {
		unsigned int reason = __ffs(rings->unlogged);
		struct dstrace_log_reason gap = {
			.header	= { .type = DSTRACE_LOG_GAP, .size = sizeof(gap) },
			.reason	= reason,
			.value	= test_bit(reason, &rings->uncounted) ? 0 : rings->lost[reason],
		};

		dstrace_log_stamp(rings->sink.tracer, NULL, &gap.header);
		if (!append_to_log(rings, &gap.header, reserve))
			return false;
		__clear_bit(reason, &rings->unlogged);
		__clear_bit(reason, &rings->uncounted);
		rings->lost[reason] = 0;
	}
	return true;
}

static void rings_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct dstrace_rings *rings = rings_of(sink);
	size_t record_size = rings->data.record_size;
	size_t fits = size;

	if (!rings->data.overwrite)
		fits = min(size, rounddown(dstrace_ring_room(&rings->data), record_size));
	if (fits && !log_losses(rings, RESERVE_FOR_END))
		fits = 0;

	if (fits)
		dstrace_ring_write(&rings->data, records, fits);
	if (fits < size) {
		lose(rings, DSTRACE_GAP_RING_FULL, (size - fits) / record_size);
		log_losses(rings, RESERVE_FOR_MAPS(rings));
	}
	notify_if_filling(rings);
}

static size_t rings_room(struct dstrace_sink *sink)
{
	struct dstrace_rings *rings = rings_of(sink);

	return log_losses(rings, RESERVE_FOR_END) ? dstrace_ring_room(&rings->data) : 0;
}

static void rings_commit(struct dstrace_sink *sink, size_t size)
{
	struct dstrace_rings *rings = rings_of(sink);

	dstrace_ring_commit(&rings->data, size);
	notify_if_filling(rings);
}

/* The gaps go first, so the record is dated again to keep the log in order. */
static bool append_after_losses(struct dstrace_rings *rings, struct dstrace_log_header *record,
				size_t reserve)
{
	if (rings->unlogged) {
		if (!log_losses(rings, reserve + record->size))
			return false;
		record->time = ktime_get_mono_fast_ns();
	}
	return append_to_log(rings, record, reserve);
}

/* With kprobes disarmed, an unknown number of mappings, execs and writes to code go unseen. */
static void check_kprobes(struct dstrace_rings *rings)
{
	if (!dstrace_kprobes_are_armed())
		lose(rings, DSTRACE_GAP_LOG_FULL, 0);
}

static void rings_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	struct dstrace_log_reason *detail = (struct dstrace_log_reason *)record;
	struct dstrace_rings *rings = rings_of(sink);

	switch (record->type) {
	case DSTRACE_LOG_GAP:
		count_loss(rings, detail->reason, detail->value);
		log_losses(rings, RESERVE_FOR_MAPS(rings));
		/* The reader may want to stop the other threads too. */
		if (detail->reason == DSTRACE_GAP_STOPPED)
			dstrace_notify(sink->tracer);
		break;
	case DSTRACE_LOG_SWITCH_OUT:
		if (READ_ONCE(rings->waiting) && detail->reason != DSTRACE_OUT_PREEMPTED)
			detail->reason = DSTRACE_OUT_PAUSED;
		fallthrough;
	case DSTRACE_LOG_SWITCH_IN:
		if (record->type == DSTRACE_LOG_SWITCH_IN)
			check_kprobes(rings);
		if (!append_after_losses(rings, record, RESERVE_FOR_MAPS(rings)))
			lose(rings, DSTRACE_GAP_SWITCHES, 1);
		break;
	case DSTRACE_LOG_END:
		check_kprobes(rings);
		append_after_losses(rings, record, 0);
		/* Each pairs with an acquire of the flag: the heads are final. */
		smp_store_release(&rings->control->ended, 1);
		smp_store_release(&rings->ended, true);	/* see above */
		dstrace_notify(sink->tracer);
		return;
	case DSTRACE_LOG_MARK:
		if (rings->dated == rings->data.head && record->size == sizeof(*record))
			break;
		fallthrough;
	default:
		if (!append_after_losses(rings, record, RESERVE_FOR_END))
			lose(rings, DSTRACE_GAP_LOG_FULL, 1);
		/* The reader wants the file's build id while the file is there. */
		if (record->type == DSTRACE_LOG_MAP)
			dstrace_notify(sink->tracer);
	}
	notify_if_filling(rings);
}

static void queue_task_work(struct dstrace_rings *rings)
{
	/* Only from the task's own CPU. If it has left, its next start notifies again. */
	if (dstrace_config_of(rings->sink.tracer)->task != current ||
	    atomic_xchg(&rings->work_pending, 1))
		return;
	if (dstrace_task_work_add(current, &rings->work))
		kref_get(&rings->kref);
	else
		atomic_set(&rings->work_pending, 0);
}

/* With interrupts off. It does nothing outside the tracer's own task. */
void dstrace_rings_queue_moment(struct dstrace_rings *rings)
{
	if (dstrace_config_of(rings->sink.tracer)->task != current ||
	    atomic_xchg(&rings->moments.queued, 1))
		return;
	if (dstrace_task_work_add(current, &rings->moments.work))
		kref_get(&rings->kref);
	else
		atomic_set(&rings->moments.queued, 0);
}

static bool look_is_due(const struct dstrace_rings *rings)
{
	return atomic_read_acquire(&rings->moments.look_due) &&
	       !atomic_read(&rings->moments.queued);
}

static void rings_starting(struct dstrace_sink *sink)
{
	struct dstrace_rings *rings = rings_of(sink);

	if (look_is_due(rings) && !is_dying(dstrace_config_of(sink->tracer)->task))
		dstrace_notify(sink->tracer);
	if (!pause_is_due(rings) && !signal_is_due(rings))
		return;
	/* rings_notify() would queue it too, but perhaps after some user instructions. */
	if (rings->spec.pause && !in_nmi())
		queue_task_work(rings);
	dstrace_notify(sink->tracer);
}

static size_t rings_budget(struct dstrace_sink *sink, size_t skid)
{
	struct dstrace_rings *rings = rings_of(sink);
	size_t room = dstrace_ring_room(&rings->data);
	size_t budget = SIZE_MAX;

	if (rings->data.overwrite)
		return budget;
	if (rings->spec.pause)
		budget = max_t(ssize_t, room - skid, MIN_BUDGET);
	else if (room >= skid + MIN_BUDGET)
		budget = room - skid;

	if ((rings->spec.signal || rings->spec.backend->in_place) &&
	    unread(&rings->data) < rings->watermark)
		budget = min(budget, rings->watermark - unread(&rings->data));
	return budget;
}

static bool may_go_on(void *argument)
{
	struct dstrace_rings *rings = argument;

	return READ_ONCE(rings->ended) || !is_nearly_full(rings);
}

static void wait_for_reader(struct dstrace_rings *rings)
{
	if (is_dying(current))
		return;
	dstrace_log_postponed_mappings();
	WRITE_ONCE(rings->waiting, true);
	/* The barrier pairs with the reader's, between its tail and this flag. */
	smp_store_mb(rings->control->waiting, 1);
	dstrace_pause(&rings->room, may_go_on, rings);
	WRITE_ONCE(rings->control->waiting, 0);
	WRITE_ONCE(rings->waiting, false);
}

static bool must_stop_waiting(void)
{
	return is_dying(current) || fatal_signal_pending(current) || freezing(current) ||
	       (READ_ONCE(current->jobctl) & (JOBCTL_PENDING_MASK | JOBCTL_TRAP_FREEZE));
}

/*
 * For task work that logs much. Returns whether half the log is free.
 *
 * dstrace_pause() would give way to the very signal that the work is for. With that pending, a stop
 * or a freezer cannot wake the task either, so it looks for them now and then.
 */
bool dstrace_rings_await_room(struct dstrace_rings *rings)
{
	if (unread(&rings->log) > rings->log.size / 2 && rings->spec.pause) {
		WRITE_ONCE(rings->waiting, true);
		/* As in wait_for_reader(). */
		smp_store_mb(rings->control->waiting, 1);
		while (!may_go_on(rings) && !must_stop_waiting())
			wait_event_killable_timeout(rings->room, may_go_on(rings), HZ / 10);
		WRITE_ONCE(rings->control->waiting, 0);
		WRITE_ONCE(rings->waiting, false);
	}
	return unread(&rings->log) <= rings->log.size / 2 && !READ_ONCE(rings->ended);
}

/* Signals at most once each time that the reader moves the tail or sends DSTRACE_IOC_WAKE. */
static void signal_if_due(struct dstrace_rings *rings, struct task_struct *task)
{
	unsigned long flags;
	u64 tail;

	if (!rings->spec.signal)
		return;
	spin_lock_irqsave(&rings->signal_lock, flags);
	tail = dstrace_load_acquire(&rings->data.shared->tail);
	if (signal_is_due(rings) && !READ_ONCE(rings->ended)) {
		/* It stays due until it is sent, so that the task cannot outrun a slow worker. */
		send_sig(rings->spec.signal, task, 1);
		dstrace_store_release(&rings->signalled_tail, tail);
	}
	spin_unlock_irqrestore(&rings->signal_lock, flags);
}

static void pause_or_signal(struct dstrace_task_work *work)
{
	struct dstrace_rings *rings = container_of(work, struct dstrace_rings, work);

	if (rings->spec.pause)
		wait_for_reader(rings);
	else
		signal_if_due(rings, current);
	atomic_set_release(&rings->work_pending, 0);
	dstrace_rings_put(rings);
}

static void rings_wake(struct dstrace_sink *sink)
{
	struct task_struct *task = dstrace_config_of(sink->tracer)->task;
	struct dstrace_rings *rings = rings_of(sink);

	if (dstrace_rings_readable(rings))
		wake_up_interruptible_all(rings->spec.reader);
	if (READ_ONCE(rings->ended))
		dstrace_rings_wake(rings);
	/*
	 * A debugger may be reading right now. It would find the signal pending, and the task's
	 * next start would send another for the same records. So leave it to that start.
	 */
	if (task && !task_is_traced(task))
		signal_if_due(rings, task);
}

static void rings_notify(struct dstrace_sink *sink)
{
	struct dstrace_rings *rings = rings_of(sink);

	dstrace_store_release(&rings->data_due, dstrace_load_acquire(&rings->data.head));
	dstrace_store_release(&rings->log_due, dstrace_load_acquire(&rings->log.head));
	/*
	 * Wake only if needed. Under PREEMPT_RT the worker would preempt the task, and that switch
	 * would notify again.
	 */
	if ((wq_has_sleeper(rings->spec.reader) && dstrace_rings_readable(rings)) ||
	    READ_ONCE(rings->ended) || signal_is_due(rings))
		dstrace_wake(sink->tracer);
	if (look_is_due(rings))
		dstrace_rings_queue_moment(rings);
	/* A signal is still due if a worker is to send it, and the task must not outrun that. */
	if (!READ_ONCE(rings->ended) && (pause_is_due(rings) || signal_is_due(rings)))
		queue_task_work(rings);
}

static bool is_behind(const struct dstrace_ring *ring, const u64 *due)
{
	return !ring->overwrite &&
	       dstrace_load_acquire(&ring->shared->tail) < dstrace_load_acquire(due);
}

/*
 * Only data from before the last notification counts. Otherwise a reader that traces its own CPU
 * would always find new data, and never sleep.
 */
bool dstrace_rings_readable(const struct dstrace_rings *rings)
{
	return READ_ONCE(rings->ended) || is_behind(&rings->data, &rings->data_due) ||
	       is_behind(&rings->log, &rings->log_due);
}

void dstrace_rings_wake(struct dstrace_rings *rings)
{
	if (wq_has_sleeper(&rings->room) && may_go_on(rings))
		wake_up_all(&rings->room);
}

void dstrace_rings_were_read(struct dstrace_rings *rings)
{
	spin_lock_irq(&rings->signal_lock);
	dstrace_store_release(&rings->signalled_tail, U64_MAX);
	spin_unlock_irq(&rings->signal_lock);
	dstrace_rings_wake(rings);
}

static const struct dstrace_sink_ops rings_ops = {
	.write	= rings_write,
	.room	= rings_room,
	.commit	= rings_commit,
	.log	= rings_log,
	.budget	= rings_budget,
	.starting = rings_starting,
	.notify	= rings_notify,
	.wake	= rings_wake,
};

/* A task pauses with so much room left, which must last until it has stopped running. */
static size_t pause_room(const struct dstrace_rings *rings)
{
	const struct dstrace_backend *backend = rings->spec.backend;
	size_t size = rings->data.size;

	if (rings->data.overwrite)
		return 0;
	/* The hardware takes whole chunks: this one, one for skid, and one partly unread. */
	if (backend->in_place)
		return max(3 * (PAGE_SIZE << rings->sink.area.chunk_order), size / 8);
	return min(max(backend->batch_size, backend->least_batch), size - size / 4);
}

void dstrace_rings_init_sink(struct dstrace_rings *rings)
{
	size_t capacity = rounddown(rings->data.size, rings->data.record_size);

	rings->watermark = min(rings->spec.watermark ?: rings->data.size / 2, capacity);
	rings->pause_room = pause_room(rings);
	rings->sink.ops = &rings_ops;
	rings->signalled_tail = U64_MAX;
	spin_lock_init(&rings->signal_lock);
	rings->work.run = pause_or_signal;
	init_waitqueue_head(&rings->room);
}

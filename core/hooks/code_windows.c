// SPDX-License-Identifier: GPL-2.0
/*
 * A probe opens a window before code changes, and tells the reader to doubt those pages. Closing it
 * protects and copies them again. What runs there in between is a gap, so it closes early:
 *
 *	the kernel writes, or maps	in task work, before the task is back in user mode
 *	a user instruction writes	at a hardware watchpoint's trap, just after that instruction
 *	the same, too often for traps	by a timer
 *
 * The first two leave no gap in the writer's own trace. The probes cannot allocate, so a watch has
 * a fixed number of windows. When all are in use, the first stands for the whole process.
 */
#include <linux/hw_breakpoint.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>

#include "core/base/compat.h"
#include "core/hooks/code_scan.h"
#include "core/hooks/code_windows.h"
#include "core/percpu/visit.h"

/* A trap costs a fault and a copy of 4 KiB. Each is earned by this much time with none. */
#define TRAP_PERIOD_NS		(4 * NSEC_PER_MSEC)
#define FULL_CREDIT_NS		(256 * TRAP_PERIOD_NS)

/* The timer's delay doubles for a page that is written again at once, as one with data is. */
#define LEAST_DELAY_NS		(100 * NSEC_PER_USEC)
#define MOST_DELAY_NS		(100 * NSEC_PER_MSEC)
#define MOST_CLOSING_NS		NSEC_PER_MSEC
/* A stranger's store gets no trap, and its delay does not grow. */
#define STRANGER_DELAY_NS	(2 * NSEC_PER_MSEC)
/* A signal can keep an instruction from being run again, and so its trap from coming. */
#define TRAP_TIMEOUT_NS		(250 * NSEC_PER_MSEC)
/* For a change whose end we cannot see, and for a reader with no room. */
#define PATIENCE_NS		(20 * NSEC_PER_MSEC)

/* The windows that have a trap. The lock is taken before a watch's. */
static LIST_HEAD(trapped_windows);
static DEFINE_RAW_SPINLOCK(trapped_lock);

static struct dstrace_window *windows_end(struct dstrace_watch *watch)
{
	return watch->windows + DSTRACE_WINDOWS;
}

static struct dstrace_change whole_process(struct dstrace_watch *watch, bool doubted)
{
	struct dstrace_span all = { 0, TASK_SIZE_MAX & PAGE_MASK };

	return (struct dstrace_change) { watch->mm, 0, all, all, doubted, .remaps = true };
}

/* The functions from here to dstrace_open_window() need the watch's lock. */

static void wait_until(struct dstrace_window *window, ktime_t due)
{
	struct dstrace_watch *watch = window->watch;

	window->state = DSTRACE_WINDOW_WAITING;
	window->due = due;
	if (!watch->ended &&
	    (!hrtimer_is_queued(&watch->timer) || due < hrtimer_get_expires(&watch->timer)))
		hrtimer_start(&watch->timer, due, HRTIMER_MODE_ABS_HARD);
}

static bool hand_to_task(struct dstrace_window *window)
{
	if (window->watch->ended || !dstrace_task_work_add(current, &window->work))
		return false;
	kref_get(&window->watch->kref);
	window->state = DSTRACE_WINDOW_IN_TASK;
	return true;
}

static bool is_in_doubt(struct dstrace_watch *watch, struct dstrace_span span)
{
	struct dstrace_window *window;

	for (window = watch->windows; window < windows_end(watch); window++)
		if ((window->state == DSTRACE_WINDOW_IN_TASK ||
		     window->state == DSTRACE_WINDOW_WAITING) && window->change.doubted &&
		    window->change.core.start <= span.start && span.end <= window->change.core.end)
			return true;
	return false;
}

static bool are_neighbours(const struct dstrace_change *a, const struct dstrace_change *b)
{
	return a->mm == b->mm && a->shift == b->shift && a->core.start <= b->core.end &&
	       b->core.start <= a->core.end;
}

static void widen(struct dstrace_span *span, struct dstrace_span more)
{
	span->start = min(span->start, more.start);
	span->end = max(span->end, more.end);
}

/* One system call can fault in any number of pages, one after the other. */
static bool extend_window(struct dstrace_watch *watch, const struct dstrace_change *change)
{
	struct dstrace_window *window;

	for (window = watch->windows; window < windows_end(watch); window++) {
		struct dstrace_change *earlier = &window->change;

		if (window->state != DSTRACE_WINDOW_IN_TASK || window->task != current ||
		    earlier->doubted != change->doubted || !are_neighbours(earlier, change))
			continue;
		widen(&earlier->core, change->core);
		widen(&earlier->reach, change->reach);
		earlier->remaps |= change->remaps;
		earlier->store = earlier->store ?: change->store;
		return true;
	}
	return false;
}

/*
 * The kernel writes a thread's rseq area after all task work. If task work protected that page
 * again, the fault would queue more, and the thread would never get back to user mode.
 */
static bool writes_rseq_area(const struct dstrace_change *change)
{
	unsigned long area = task_rseq_area(current);

	return area && change->doubted && !change->store && change->mm == current->mm &&
	       dstrace_span_has(change->core, area + change->shift);
}

static bool take_window(struct dstrace_watch *watch, const struct dstrace_change *change,
			bool stranger)
{
	struct dstrace_window *window;

	for (window = watch->windows; window < windows_end(watch); window++) {
		if (window == watch->windows || window->state != DSTRACE_WINDOW_FREE)
			continue;
		mmgrab(change->mm);
		window->change = *change;
		window->task = current;
		window->stranger = stranger;
		window->opened = ktime_get();
		if ((stranger && change->brief) || writes_rseq_area(change) ||
		    !hand_to_task(window))
			wait_until(window,
				   window->opened + (change->brief ? LEAST_DELAY_NS : PATIENCE_NS));
		return true;
	}
	return false;
}

/* If it is closing, it finds that it has a time again, and starts over. */
static void doubt_everything(struct dstrace_watch *watch)
{
	struct dstrace_window *window = watch->windows;

	if (window->state != DSTRACE_WINDOW_WAITING)
		dstrace_watch_send(watch, DSTRACE_CODE_DOUBT, window->change.core, NULL);
	wait_until(window, ktime_get() + PATIENCE_NS);
}

static bool traces_for(const struct dstrace_tracer *tracer, void *owner)
{
	return tracer->config.task && tracer->config.owner == owner;
}

/* Closing takes the process's mmap lock, which it can hold for ever. Only its own may wait. */
static bool is_stranger(struct dstrace_watch *watch, const struct dstrace_change *change)
{
	return current->mm != watch->mm && !change->by_debugger &&
	       !dstrace_any_resident(traces_for, watch->owner);
}

/**
 * dstrace_open_window() - take notice of a change that the current task is about to make
 * @watch: of the process whose code may change
 * @given: what it is
 *
 * Under RCU, or with a reference. It does not sleep.
 */
void dstrace_open_window(struct dstrace_watch *watch, const struct dstrace_change *given)
{
	struct dstrace_change change = *given;
	bool stranger, untold = false;
	unsigned long flags;

	if (READ_ONCE(watch->ended) || READ_ONCE(watch->closer) == current)
		return;
	/* Whatever its fault makes writable stays so until a worker comes. */
	stranger = is_stranger(watch, &change);
	if (stranger && change.mm != watch->mm) {
		change.core = change.reach;
		change.doubted = true;
	}
	/* What has run so far is not in doubt. */
	if (change.doubted)
		dstrace_watch_mark(watch);

	raw_spin_lock_irqsave(&watch->lock, flags);
	if (!watch->ended) {
		if (change.doubted && !is_in_doubt(watch, change.core))
			untold = !dstrace_watch_send(watch, DSTRACE_CODE_DOUBT, change.core, NULL);
		if ((!extend_window(watch, &change) && !take_window(watch, &change, stranger)) ||
		    untold)
			doubt_everything(watch);
	}
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

static struct dstrace_recent_page *recent_page(struct dstrace_window *window)
{
	return &window->watch->recent[(window->change.core.start >> PAGE_SHIFT) %
				      DSTRACE_RECENT_PAGES];
}

/* Registering a notifier takes every lock that a fault can hold. */
static bool wait_for_faults(struct mm_struct *mm)
{
	static const struct mmu_notifier_ops no_ops;
	struct mmu_notifier notifier = { .ops = &no_ops };

	if (mmu_notifier_register(&notifier, mm))
		return false;
	mmu_notifier_unregister(&notifier, mm);
	return true;
}

/* Returns the first page that it could not deal with. */
static unsigned long scan(struct dstrace_window *window, bool resync)
{
	struct dstrace_watch *watch = window->watch;
	unsigned long reached = window->change.reach.end;

	if (READ_ONCE(watch->ended))
		return reached;
	if (!dstrace_watch_is_wanted(watch, resync) || !mmget_not_zero(watch->mm)) {
		dstrace_watch_end(watch);
		return reached;
	}
	WRITE_ONCE(watch->closer, current);
	/* No task work says when the faults that the first window stands for are over. */
	if (window == watch->windows && !wait_for_faults(watch->mm))
		reached = window->change.reach.start;
	else
		reached = dstrace_scan_window(window);
	WRITE_ONCE(watch->closer, NULL);
	mmput(watch->mm);
	return reached;
}

/* With the watch's lock held. The doubt of a range covers only pages that the reader has. */
static void doubt_from(struct dstrace_window *window, unsigned long address)
{
	struct dstrace_change *change = &window->change;
	struct dstrace_span first = { address, address + PAGE_SIZE };
	struct dstrace_span rest = { address, change->reach.end };

	if (!change->doubted || address < change->core.start || change->core.end < rest.end) {
		dstrace_watch_send(window->watch, DSTRACE_CODE_DOUBT, first, NULL);
		dstrace_watch_send(window->watch, DSTRACE_CODE_DOUBT, rest, NULL);
	}
	change->core = rest;
	change->reach = rest;
	change->doubted = true;
	change->brief = false;
}

static void drop_trap(struct dstrace_window *window)
{
	if (!window->trap)
		return;
	raw_spin_lock_irq(&trapped_lock);
	list_del(&window->trapped);
	raw_spin_unlock_irq(&trapped_lock);
	unregister_hw_breakpoint(window->trap);
	window->trap = NULL;
}

/* With the watch's mutex held, and the window's state set to closing. */
static void close_window(struct dstrace_window *window)
{
	struct dstrace_watch *watch = window->watch;
	struct dstrace_change *change = &window->change;
	struct mm_struct *unused_mm = NULL;
	ktime_t began = ktime_get();
	bool was_trapped = window->trap;
	unsigned long reached;

	drop_trap(window);
	reached = scan(window, change->doubted);
	if (was_trapped)
		watch->credited = ktime_get();
	if (change->store) {
		recent_page(window)->closed = ktime_get();
		watch->closing_ns = ktime_get() - began;
	}

	raw_spin_lock_irq(&watch->lock);
	if (window == watch->windows) {
		if (window->state == DSTRACE_WINDOW_CLOSING && reached < change->reach.end)
			doubt_everything(watch);
		else if (window->state == DSTRACE_WINDOW_CLOSING)
			window->state = DSTRACE_WINDOW_FREE;
	} else if (reached < change->reach.end && !watch->ended) {
		doubt_from(window, reached);
		wait_until(window, ktime_get() + PATIENCE_NS);
	} else {
		unused_mm = change->mm;
		window->state = DSTRACE_WINDOW_FREE;
	}
	raw_spin_unlock_irq(&watch->lock);
	if (unused_mm)
		mmdrop(unused_mm);
}

/* A store across two pages needs both writable at once, however slow its second fault is. */
static bool has_busy_neighbour(struct dstrace_window *window)
{
	struct dstrace_window *other;

	for (other = window->watch->windows; other < windows_end(window->watch); other++)
		if (other->state == DSTRACE_WINDOW_IN_TASK && other->change.store &&
		    are_neighbours(&other->change, &window->change))
			return true;
	return false;
}

/* With the watch's mutex held. With @early, stores get no more time. */
static void close_due_windows(struct dstrace_watch *watch, bool early)
{
	struct dstrace_window *window;

	raw_spin_lock_irq(&watch->lock);
	for (window = watch->windows; window < windows_end(watch); window++) {
		ktime_t now = ktime_get();

		if (window->state != DSTRACE_WINDOW_WAITING)
			continue;
		if (window->due > now && !(early && window->change.store)) {
			wait_until(window, window->due);
		} else if (window->change.store && has_busy_neighbour(window)) {
			wait_until(window, now + LEAST_DELAY_NS + watch->closing_ns);
		} else {
			window->state = DSTRACE_WINDOW_CLOSING;
			raw_spin_unlock_irq(&watch->lock);
			close_window(window);
			raw_spin_lock_irq(&watch->lock);
		}
	}
	raw_spin_unlock_irq(&watch->lock);
}

static void close_in_worker(struct work_struct *work)
{
	struct dstrace_watch *watch = container_of(work, struct dstrace_watch, work);

	mutex_lock(&watch->mutex);
	close_due_windows(watch, false);
	mutex_unlock(&watch->mutex);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	queue_work(system_highpri_wq, &container_of(timer, struct dstrace_watch, timer)->work);
	return HRTIMER_NORESTART;
}

/* One store can have several windows: for two pages, or for two processes that share one. */
static void on_trap(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct dstrace_window *hit = event->overflow_handler_context;
	struct dstrace_window *window;
	unsigned long flags;

	raw_spin_lock_irqsave(&trapped_lock, flags);
	list_for_each_entry(window, &trapped_windows, trapped) {
		if (window->trap->hw.target != current || window->ip != hit->ip)
			continue;
		raw_spin_lock(&window->watch->lock);
		if (window->state == DSTRACE_WINDOW_WAITING)
			hand_to_task(window);
		raw_spin_unlock(&window->watch->lock);
	}
	raw_spin_unlock_irqrestore(&trapped_lock, flags);
}

/* It fails if a debugger has all the debug registers. */
static bool set_trap(struct dstrace_window *window)
{
	struct dstrace_watch *watch = window->watch;
	s64 rest = max_t(s64, window->opened - watch->credited, 0);
	struct perf_event_attr attr;
	struct perf_event *trap;

	/* The trap would end a debugger's block step, or keep a debug register over a stop. */
	if (test_thread_flag(TIF_BLOCKSTEP) || signal_pending(current))
		return false;
	watch->credited += rest;
	/* On a slow kernel, the way from one trap to the next fault must not earn another. */
	rest -= min_t(s64, rest, watch->closing_ns);
	watch->trap_credit_ns = min_t(s64, watch->trap_credit_ns + rest, FULL_CREDIT_NS);
	if (watch->trap_credit_ns < TRAP_PERIOD_NS)
		return false;
	watch->trap_credit_ns -= TRAP_PERIOD_NS;
	ptrace_breakpoint_init(&attr);
	attr.bp_addr = window->change.store;
	attr.bp_len = HW_BREAKPOINT_LEN_1;
	attr.bp_type = HW_BREAKPOINT_W;
	trap = register_user_hw_breakpoint(&attr, on_trap, window, current);
	if (IS_ERR(trap))
		return false;
	window->trap = trap;
	window->ip = instruction_pointer(current_pt_regs());
	raw_spin_lock_irq(&trapped_lock);
	list_add(&window->trapped, &trapped_windows);
	raw_spin_unlock_irq(&trapped_lock);
	return true;
}

static u64 choose_delay(struct dstrace_window *window)
{
	struct dstrace_recent_page *recent = recent_page(window);
	u64 closing = window->watch->closing_ns;
	u64 least = max_t(u64, LEAST_DELAY_NS, 2 * min_t(u64, closing, MOST_CLOSING_NS));

	/* On a slow kernel the way back to the store is slow too, and "at once" is that long. */
	if (recent->address == window->change.core.start &&
	    window->opened < recent->closed + 2 * recent->delay_ns + 4 * closing)
		recent->delay_ns = clamp_t(u64, 2 * recent->delay_ns, least, MOST_DELAY_NS);
	else
		recent->delay_ns = least;
	recent->address = window->change.core.start;
	return recent->delay_ns;
}

static bool is_crowded(struct dstrace_watch *watch)
{
	struct dstrace_window *window;
	unsigned int used = 0;

	for (window = watch->windows; window < windows_end(watch); window++)
		used += READ_ONCE(window->state) != DSTRACE_WINDOW_FREE;
	return used > DSTRACE_WINDOWS / 2;
}

/* The fault has been handled, and the instruction will now be run again. */
static void wait_for_store(struct dstrace_window *window)
{
	struct dstrace_watch *watch = window->watch;
	struct dstrace_window *other;
	unsigned long reached;
	ktime_t due;
	u64 delay;

	if (is_crowded(watch))
		close_due_windows(watch, true);
	/* The fault may have made the pages around it writable too. */
	reached = scan(window, false);
	delay = set_trap(window) ? TRAP_TIMEOUT_NS : choose_delay(window);

	raw_spin_lock_irq(&watch->lock);
	due = ktime_get() + delay;
	for (other = watch->windows; other < windows_end(watch); other++)
		if (other->state == DSTRACE_WINDOW_WAITING && other->change.store &&
		    other->change.core.start != window->change.core.start &&
		    are_neighbours(&other->change, &window->change))
			other->due = max(other->due, due);
	if (reached < window->change.reach.end)
		doubt_from(window, min(reached, window->change.core.start));
	wait_until(window, due);
	raw_spin_unlock_irq(&watch->lock);
}

static void leave_to_worker(struct dstrace_window *window)
{
	raw_spin_lock_irq(&window->watch->lock);
	window->task = NULL;
	wait_until(window, ktime_get() + (window->change.store ? STRANGER_DELAY_NS : 0));
	raw_spin_unlock_irq(&window->watch->lock);
}

static void go_on_in_task(struct dstrace_task_work *work)
{
	struct dstrace_window *window = container_of(work, struct dstrace_window, work);
	struct dstrace_watch *watch = window->watch;
	bool waits;

	if (window->stranger || mutex_lock_killable(&watch->mutex)) {
		leave_to_worker(window);
		dstrace_watch_put(watch);
		return;
	}
	raw_spin_lock_irq(&watch->lock);
	waits = window->task && window->change.store && current->mm;
	window->task = NULL;
	if (!waits)
		window->state = DSTRACE_WINDOW_CLOSING;
	raw_spin_unlock_irq(&watch->lock);
	if (waits)
		wait_for_store(window);
	else
		close_window(window);
	mutex_unlock(&watch->mutex);
	dstrace_watch_put(watch);
}

/* Protects and sends all the code that a process has of its own. It may sleep. */
void dstrace_scan_process(struct dstrace_watch *watch)
{
	struct dstrace_window window = { whole_process(watch, false), watch };
	struct dstrace_change rest = whole_process(watch, true);

	mutex_lock(&watch->mutex);
	rest.core.start = scan(&window, false);
	/* Registering the notifier has waited for the faults that no probe of ours saw begin. */
	if (watch->notified)
		rest.core.start = scan(&window, false);
	mutex_unlock(&watch->mutex);
	rest.reach = rest.core;
	if (rest.core.start < rest.core.end)
		dstrace_open_window(watch, &rest);
}

void dstrace_windows_init(struct dstrace_watch *watch)
{
	struct dstrace_window *window;

	for (window = watch->windows; window < windows_end(watch); window++) {
		window->watch = watch;
		window->work.run = go_on_in_task;
	}
	watch->windows->change = whole_process(watch, true);
	watch->trap_credit_ns = FULL_CREDIT_NS;
	hrtimer_setup(&watch->timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	INIT_WORK(&watch->work, close_in_worker);
}

/* The watch has ended, so nothing starts the timer, and no task work is left. */
void dstrace_windows_destroy(struct dstrace_watch *watch)
{
	struct dstrace_window *window;

	hrtimer_cancel(&watch->timer);
	cancel_work_sync(&watch->work);
	for (window = watch->windows; window < windows_end(watch); window++) {
		drop_trap(window);
		if (window != watch->windows && window->state != DSTRACE_WINDOW_FREE)
			mmdrop(window->change.mm);
	}
}

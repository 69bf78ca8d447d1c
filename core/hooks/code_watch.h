/* SPDX-License-Identifier: GPL-2.0 */
/* A watch: what one reader knows of the code of one process. */
#ifndef DSTRACE_HOOKS_CODE_WATCH_H
#define DSTRACE_HOOKS_CODE_WATCH_H

#include <linux/dstrace.h>
#include <linux/hrtimer.h>
#include <linux/kref.h>
#include <linux/mmu_notifier.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "core/base/task_work.h"

#define DSTRACE_WINDOWS		32
#define DSTRACE_RECENT_PAGES	16

struct dstrace_span {
	unsigned long start, end;
};

enum dstrace_window_state {
	DSTRACE_WINDOW_FREE,
	DSTRACE_WINDOW_IN_TASK,		/* its task work is queued, or running */
	DSTRACE_WINDOW_WAITING,		/* for its time, or for its trap */
	DSTRACE_WINDOW_CLOSING,
};

/**
 * struct dstrace_change - pages of code that may be about to change
 * @mm: the address space that they are written through
 * @shift: their addresses in the watched process, less those in @mm
 * @core: the pages, by their addresses in the watched process; may be empty
 * @reach: @core, and the pages around it that the same fault may map too
 * @doubted: the reader has been told not to trust @core. If not, it is only checked.
 * @remaps: the mappings of @core may be new
 * @brief: the pages are only moved, which is safe to look at before it is over
 * @by_debugger: the current task is writing to the process with its leave
 * @store: if not 0, the address in @mm that a user instruction is about to write
 */
struct dstrace_change {
	struct mm_struct *mm;
	unsigned long shift;
	struct dstrace_span core, reach;
	bool doubted;
	bool remaps;
	bool brief;
	bool by_debugger;
	unsigned long store;
};

/* The time from the notice of a change until its pages have been copied again. */
struct dstrace_window {
	struct dstrace_change change;
	struct dstrace_watch *watch;
	enum dstrace_window_state state;
	struct task_struct *task;	/* that opened it, until its task work starts */
	bool stranger;			/* that task must not be made to wait for the process */
	struct dstrace_task_work work;
	struct perf_event *trap;	/* fires once the store has been made */
	unsigned long ip;		/* of that instruction */
	struct list_head trapped;
	ktime_t opened, due;
};

struct dstrace_recent_page {
	unsigned long address;
	ktime_t closed;
	u64 delay_ns;
};

struct dstrace_watch {
	struct mm_struct *mm;
	struct pid *process;
	s32 pid;			/* as the reader numbers it */
	bool may_copy;			/* if not, the reader gets only doubts */
	void *owner;
	bool (*send)(void *owner, const struct dstrace_code *code);
	struct kref kref;
	struct hlist_node node;
	struct rcu_head rcu;

	raw_spinlock_t lock;		/* for these three, and around each @send */
	bool ended;
	struct hrtimer timer;
	struct dstrace_window windows[DSTRACE_WINDOWS];

	struct mutex mutex;		/* held to close a window; guards the rest */
	struct task_struct *closer;
	struct xarray hashes;		/* of each page that the reader has, by its number */
	struct list_head views;
	struct dstrace_recent_page recent[DSTRACE_RECENT_PAGES];
	u64 closing_ns;			/* what the last store's window took to close */
	s64 trap_credit_ns;
	ktime_t credited;		/* until then, or busy with a trap */
	bool notified;
	struct mmu_notifier notifier;

	struct work_struct work;
	void (*dispose)(struct dstrace_watch *watch);
	struct llist_node dead;
};

static inline bool dstrace_span_has(struct dstrace_span span, unsigned long address)
{
	return address >= span.start && address < span.end;
}

/* An RCU list that has the watches of @mm, and perhaps of other address spaces. */
struct hlist_head *dstrace_watch_bucket(const struct mm_struct *mm);

/* These work in any context but an NMI. */
bool dstrace_watch_list(struct dstrace_watch *watch);
void dstrace_watch_end(struct dstrace_watch *watch);
void dstrace_watch_put(struct dstrace_watch *watch);
void dstrace_watch_mark(struct dstrace_watch *watch);

/* With the watch's lock held. */
bool dstrace_watch_send(struct dstrace_watch *watch, enum dstrace_code_kind kind,
			struct dstrace_span span, struct page *page);

/* These may sleep. */
void dstrace_watch_add_tracer(struct dstrace_tracer *tracer);
void dstrace_watch_remove_tracer(struct dstrace_tracer *tracer);
bool dstrace_watch_is_wanted(struct dstrace_watch *watch, bool resync);
void dstrace_visit_code_tracers(dstrace_change_t *visit, void *argument);
void dstrace_watches_exit(void);

#endif /* DSTRACE_HOOKS_CODE_WATCH_H */

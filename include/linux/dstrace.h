/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer handle, which every front end uses: a backend, a target (a task or a CPU), a
 * configuration and a sink.
 */
#ifndef _LINUX_DSTRACE_H
#define _LINUX_DSTRACE_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <uapi/linux/dstrace.h>

struct dstrace_sink;
struct dstrace_tracer;
struct file;
struct k_sigaction;
struct kernel_siginfo;
struct mm_struct;
struct page;
struct pid;
struct pid_namespace;
struct task_struct;

/* Why a request was refused, in words for the user. */
struct dstrace_refusal {
	char text[DSTRACE_TEXT_SIZE];
};

__printf(3, 4) int dstrace_refuse(struct dstrace_refusal *why, int err, const char *fmt, ...);

/**
 * struct dstrace_sink_ops - where a tracer's output goes
 * @write: take whole records in the unit's format
 * @room: for a unit that writes in place: the bytes that it may write now
 * @commit: for the same: it has written so many more
 * @log: take a log record, which it may change
 * @budget: bytes that may be produced before the next @write, given that the
 *	interrupt can come @skid bytes late; SIZE_MAX, or no such op, for no limit
 * @starting: called before each start of the unit, and to renew a pause; optional
 * @notify: called in a hard interrupt, after dstrace_notify() and after each
 *	timed drain; optional
 * @wake: called after dstrace_wake(), where wake-ups and signals are safe; optional
 *
 * All but the last two are never called at once for one tracer. They run with
 * interrupts off, in an NMI or under a run queue's lock, and may take no lock.
 */
struct dstrace_sink_ops {
	void (*write)(struct dstrace_sink *sink, const void *records, size_t size);
	size_t (*room)(struct dstrace_sink *sink);
	void (*commit)(struct dstrace_sink *sink, size_t size);
	void (*log)(struct dstrace_sink *sink, struct dstrace_log_header *record);
	size_t (*budget)(struct dstrace_sink *sink, size_t skid);
	void (*starting)(struct dstrace_sink *sink);
	void (*notify)(struct dstrace_sink *sink);
	void (*wake)(struct dstrace_sink *sink);
};

/**
 * struct dstrace_area - the memory of a sink, for a unit that writes in place
 * @base: from vmap()
 * @size: whole chunks
 * @chunk_order: each chunk is so many pages, contiguous and aligned
 * @chunks_per_table: 0, or fewer than fit, so that a small area has several tables
 * @circular: the oldest data is overwritten
 */
struct dstrace_area {
	void *base;
	size_t size;
	unsigned int chunk_order;
	unsigned int chunks_per_table;
	bool circular;
};

struct dstrace_sink {
	const struct dstrace_sink_ops *ops;
	struct dstrace_area area;
	struct dstrace_tracer *tracer;		/* set by dstrace_request() */
};

/**
 * struct dstrace_direct - memory that the Debug Store itself fills: BTS in a circle
 * @base: its start
 * @size: its size; a remainder smaller than a record is not used
 * @index: the hardware's offset in it, updated at each stop
 *
 * Under PTI such memory is unmapped in user mode, so the CPU must stay in the
 * kernel from start to stop.
 */
struct dstrace_direct {
	void *base;
	size_t size;
	size_t index;
};

/* Addresses, or with @in_file offsets in the file that @device and @inode name. */
struct dstrace_range {
	u64 start;
	u64 size;
	bool stop;
	bool in_file;
	dev_t device;
	unsigned long inode;
};

/* As in struct dstrace_ioc_code. */
struct dstrace_code {
	enum dstrace_code_kind kind;
	s32 pid;
	unsigned long address;
	unsigned long length;
	struct page *page;	/* of a copy; the taker gets a reference of its own */
	const char *name;	/* of DSTRACE_CODE_NAMED; it lasts only for the call */
};

/**
 * struct dstrace_moment_ops - what a front end is told, so that it can log its task's state
 * @raised: the task has just got a signal of the kind that dumps core, in its own context
 * @delivering: it takes a signal of any kind; returns whether @delivered is to follow
 * @delivered: called for that signal with the unit stopped
 * @exiting: its process is ending, and the unit is stopped
 *
 * All run in the task, with interrupts off. SIGKILL may have no info.
 */
struct dstrace_moment_ops {
	void (*raised)(struct dstrace_sink *sink, const struct kernel_siginfo *info);
	bool (*delivering)(struct dstrace_sink *sink, int signal, const struct kernel_siginfo *info,
			   const struct k_sigaction *action);
	void (*delivered)(struct dstrace_sink *sink, int signal, const struct kernel_siginfo *info,
			  const struct k_sigaction *action);
	void (*exiting)(struct dstrace_sink *sink, int status);
};

/**
 * struct dstrace_config - what to trace, and how
 * @unit: which backend traces
 * @task: the target, or NULL for @cpu
 * @cpu: the target, if there is no @task
 * @even_offline: accept a @cpu that is offline, and trace it once it is up
 * @caller_scheduled: no hook follows the target: the caller says when it runs, with
 *	dstrace_enter() and dstrace_leave(), and the log has no switches or mappings
 * @user: record user-mode branches
 * @kernel: record kernel branches
 * @switches: log switches in and out
 * @mappings: log executable mappings; ranges in files need this
 * @user_code: tell @code of each version of the code that no file holds
 * @user_bytes: with that, the owner may have copies; if not, all such code stays in doubt
 * @kernel_code: tell @code where the kernel loads code
 * @kernel_bytes: with that, also of each version of the pages that the kernel changes
 * @data_maps: log mappings that are not executable too
 * @pauses: the sink may make @task wait for its reader
 * @start_on_exec: start when @task next executes a program
 * @held: the unit stays off even if the tracer is started, until the front end clears this
 * @period_ns: of the timed drain, or 0 for none
 * @pid_ns: the namespace of the ids in the log, or NULL for the first
 * @ptracer: if set, the trace ends when this process no longer ptraces @task
 * @direct: if set, records go there and not to the sink
 * @ranges: where to trace, or to stop
 * @range_count: how many
 * @pt_options: DSTRACE_PT_*
 * @only_mm: PT on a CPU: if set, only this address space is traced
 * @event: PEBS: what to count
 * @sample_period: PEBS: events to a sample
 * @min_latency: PEBS: of the loads to count, or 0
 * @owner: the front end's; a second request with this owner and target gets -EEXIST
 * @forked: if set, told of each new thread or child of @task, with interrupts off
 * @code: takes each record about code, for @owner and with interrupts off; false if it has no room
 * @mapped: if set, told of each regular file before its mapping is logged, with interrupts off
 * @moments: if set, told of the signals of @task and of the end of its process
 * @new_code: if set, told in @task when that has mapped code, with interrupts off
 *
 * What the pointers name, @task aside, must outlive the tracer.
 */
struct dstrace_config {
	enum dstrace_unit unit;
	struct task_struct *task;
	int cpu;
	bool even_offline;
	bool caller_scheduled;
	bool user;
	bool kernel;
	bool switches;
	bool mappings;
	bool user_code;
	bool user_bytes;
	bool kernel_code;
	bool kernel_bytes;
	bool data_maps;
	bool pauses;
	bool start_on_exec;
	bool held;
	u64 period_ns;
	struct pid_namespace *pid_ns;
	struct pid *ptracer;
	struct dstrace_direct *direct;
	struct dstrace_range ranges[DSTRACE_MAX_RANGES];
	unsigned int range_count;
	u64 pt_options;
	struct mm_struct *only_mm;
	u64 event;
	u64 sample_period;
	u32 min_latency;
	void *owner;
	void (*forked)(struct dstrace_sink *sink, struct task_struct *child);
	bool (*code)(void *owner, const struct dstrace_code *code);
	void (*mapped)(struct dstrace_sink *sink, struct file *file);
	const struct dstrace_moment_ops *moments;
	void (*new_code)(struct dstrace_sink *sink);
};

/* These may sleep. */
void dstrace_test_if_due(enum dstrace_unit unit);
int dstrace_available(enum dstrace_unit unit, bool for_task, struct dstrace_refusal *why);
struct dstrace_tracer *dstrace_request(const struct dstrace_config *config,
				       struct dstrace_sink *sink, struct dstrace_refusal *why);
void dstrace_get_status(struct dstrace_tracer *tracer, struct dstrace_ioc_status *status);
void dstrace_finish(struct dstrace_tracer *tracer);
void dstrace_release(struct dstrace_tracer *tracer);
int dstrace_reserve(enum dstrace_unit unit, struct dstrace_refusal *why);
void dstrace_unreserve(enum dstrace_unit unit);
unsigned long dstrace_hooks_try_all(void);
void dstrace_hooks_release(unsigned long held);
int dstrace_hooks_allow_device(struct dstrace_refusal *why);

/*
 * These never sleep, and have taken effect when they return. The exception is a
 * call with interrupts off while the target runs on another CPU: it takes effect
 * at that CPU's next drain.
 */
void dstrace_start(struct dstrace_tracer *tracer);
void dstrace_stop(struct dstrace_tracer *tracer);
void dstrace_flush(struct dstrace_tracer *tracer);

typedef void dstrace_change_t(struct dstrace_tracer *tracer, void *argument);
bool dstrace_update(struct dstrace_tracer *tracer, dstrace_change_t *change, void *argument);

/* In a dstrace_change_t, after emptying the sink: logs again any loss that is still going on. */
void dstrace_forget_gaps(struct dstrace_tracer *tracer);

/* With caller_scheduled: on the CPU that runs the target, with interrupts off, in no NMI. */
void dstrace_enter(struct dstrace_tracer *tracer);
void dstrace_leave(struct dstrace_tracer *tracer);

/* Only on the target's CPU, or in the target task. */
void dstrace_release_atomic(struct dstrace_tracer *tracer, void (*done)(struct dstrace_sink *));

/* These work in any context. */
const struct dstrace_config *dstrace_config_of(const struct dstrace_tracer *tracer);
bool dstrace_is_started(const struct dstrace_tracer *tracer);
void dstrace_notify(struct dstrace_tracer *tracer);

/* Only from the sink's notify. */
void dstrace_wake(struct dstrace_tracer *tracer);

/* With interrupts off: whether the target is unable to run until they are on again. */
bool dstrace_target_waits(const struct dstrace_tracer *tracer);

#endif /* _LINUX_DSTRACE_H */

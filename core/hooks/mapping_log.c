// SPDX-License-Identifier: GPL-2.0
/*
 * A change to an address space matters to the tracers of every task that uses it: the threads of
 * the process, and tasks made by vfork() or CLONE_VM. The task that makes it need not be traced.
 *
 * A reader merges the logs of its tracers, so for each process only one of them gets the record.
 * That is one on this CPU if possible, since any other takes an IPI or a lock.
 */
#include <linux/fs.h>
#include <linux/mman.h>
#include <linux/sched/signal.h>

#include "core/base/compat.h"
#include "core/hooks/mapping_log.h"
#include "core/hooks/task.h"
#include "core/percpu/log.h"
#include "core/percpu/resident.h"
#include "core/percpu/visit.h"

/* Any further readers get the record in each of their tracers. */
#define MAX_TOLD	8
/* A CPU's tracer gets the record for so many other processes, and a gap for the rest. */
#define MAX_SHARERS	8

struct notice {
	enum dstrace_audience audience;
	const struct dstrace_mapping *mapping;
	struct dstrace_log_map *record;		/* NULL for a loss */
	unsigned int told_count;
	struct {
		const void *owner;
		const struct signal_struct *process;
	} told[MAX_TOLD];
	unsigned int sharer_count;		/* may be one more than there is room for */
	struct task_struct *sharers[MAX_SHARERS];
};

typedef bool tracer_visitor_t(struct dstrace_tracer *tracer, struct notice *notice);

static bool data_maps_are_wanted;

static bool is_listening(const struct dstrace_tracer *tracer, void *argument)
{
	const struct notice *notice = argument;

	return tracer->config.mappings && !READ_ONCE(tracer->ended) &&
	       notice->audience &
	       (tracer->config.data_maps ? DSTRACE_FOR_DATA_MAPS : DSTRACE_FOR_CODE_MAPS);
}

/*
 * Calls @visit for the listening tracers of the other tasks that use our address space, until it
 * returns true. It searches the tracers, since anyone can make any number of tasks.
 */
static bool visit_sharers(tracer_visitor_t *visit, struct notice *notice)
{
	struct dstrace_tracer *tracer;
	bool found = false;
	unsigned int i;

	if (atomic_read(&current->mm->mm_users) == 1)
		return false;
	rcu_read_lock();
	for (i = 0; !found && i < BIT(DSTRACE_TASK_HASH_BITS); i++)
		hlist_for_each_entry_rcu(tracer, dstrace_task_bucket_at(i), binding)
			if (is_listening(tracer, notice) && tracer->config.task != current &&
			    READ_ONCE(tracer->config.task->mm) == current->mm)
				found = found || visit(tracer, notice);
	rcu_read_unlock();
	return found;
}

static bool stop_at_first(struct dstrace_tracer *tracer, struct notice *notice)
{
	return true;
}

/* Every process on the machine comes here, for each of its mappings. */
bool dstrace_has_audience(enum dstrace_audience audience)
{
	struct notice notice = { .audience = audience };

	if (audience == DSTRACE_FOR_DATA_MAPS && !READ_ONCE(data_maps_are_wanted))
		return false;
	return dstrace_any_resident(is_listening, &notice) || visit_sharers(stop_at_first, &notice);
}

static const struct signal_struct *process_of(const struct dstrace_tracer *tracer)
{
	return tracer->config.task ? tracer->config.task->signal : NULL;
}

static bool reader_is_told(const struct notice *notice, const struct dstrace_tracer *tracer)
{
	unsigned int i;

	for (i = 0; i < notice->told_count; i++)
		if (notice->told[i].owner == tracer->config.owner &&
		    notice->told[i].process == process_of(tracer))
			return true;
	return false;
}

static bool listens_to_cpu(const struct dstrace_tracer *tracer, void *notice)
{
	return !tracer->config.task && is_listening(tracer, notice);
}

/* A thread of @process that has not exited, or NULL. */
static struct task_struct *live_thread(struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread)
		if (READ_ONCE(thread->mm))
			return thread;
	return NULL;
}

/* Under RCU. A CPU's tracer follows every process, so it is told of each that the change is in. */
static void find_sharers(struct notice *notice)
{
	struct task_struct *process, *thread;

	/* The search is long, and as a rule the threads are the only users. */
	if (atomic_read(&current->mm->mm_users) <= atomic_read(&current->signal->live) ||
	    !dstrace_any_resident(listens_to_cpu, notice))
		return;
	for_each_process(process) {
		thread = same_thread_group(process, current) ? NULL : live_thread(process);
		if (!thread || READ_ONCE(thread->mm) != current->mm)
			continue;
		if (notice->sharer_count++ == MAX_SHARERS)
			return;
		notice->sharers[notice->sharer_count - 1] = thread;
	}
}

static void tell_of_sharers(struct dstrace_tracer *tracer, const struct notice *notice)
{
	unsigned int i;

	if (notice->sharer_count > MAX_SHARERS)
		dstrace_log_gap(tracer, DSTRACE_GAP_LOG_FULL, 0);
	for (i = 0; i < min_t(unsigned int, notice->sharer_count, MAX_SHARERS); i++)
		dstrace_log(tracer, notice->sharers[i], &notice->record->header);
}

static void tell(struct dstrace_tracer *tracer, void *argument)
{
	struct notice *notice = argument;

	/* It may have ended since it was found, and then its sink may be gone. */
	if (tracer->ended)
		return;
	if (!notice->record) {
		dstrace_log_gap(tracer, DSTRACE_GAP_LOG_FULL, 1);
		return;
	}
	/* Our own record comes last, as it also says whose branches follow. */
	if (!tracer->config.task)
		tell_of_sharers(tracer, notice);
	dstrace_log(tracer, NULL, &notice->record->header);
	/* The reader has to find a JIT compiler's map of names while the task still lives. */
	if (tracer->config.mapped && (notice->record->prot & PROT_EXEC) && !*notice->record->path)
		dstrace_notify(tracer);
	if (tracer->config.owner && notice->told_count < MAX_TOLD) {
		notice->told[notice->told_count].owner = tracer->config.owner;
		notice->told[notice->told_count++].process = process_of(tracer);
	}
}

static void offer_file(struct dstrace_tracer *tracer, void *argument)
{
	const struct notice *notice = argument;
	struct file *file = notice->record ? notice->mapping->file : NULL;

	if (file && S_ISREG(file_inode(file)->i_mode) && tracer->config.mapped &&
	    is_listening(tracer, argument))
		tracer->config.mapped(tracer->sink, file);
}

/* With the unit stopped: an interrupt cannot drain it while the CPU is locked. */
static void tell_resident(struct dstrace_tracer *tracer, void *notice)
{
	offer_file(tracer, notice);
	tell(tracer, notice);
}

static bool tell_from_afar(struct dstrace_tracer *tracer, struct notice *notice)
{
	unsigned long flags;

	if (reader_is_told(notice, tracer))
		return false;
	/* The file must be offered in this task. The lock keeps the sink alive. */
	raw_spin_lock_irqsave(&tracer->lock, flags);
	offer_file(tracer, notice);
	raw_spin_unlock_irqrestore(&tracer->lock, flags);
	dstrace_update(tracer, tell, notice);
	return false;
}

static void publish(struct notice *notice)
{
	/* The other threads' branches so far belong to whatever was mapped here before. */
	dstrace_mark_threads(false);
	rcu_read_lock();
	find_sharers(notice);
	dstrace_update_residents(is_listening, tell_resident, notice);
	rcu_read_unlock();
	visit_sharers(tell_from_afar, notice);
}

static const char *path_of(const struct dstrace_mapping *mapping, char *buffer)
{
	const char *path = mapping->name ?: d_path(file_user_path(mapping->file), buffer, PATH_MAX);

	return IS_ERR(path) ? "[path too long]" : path;
}

static void describe_mapping(const struct dstrace_mapping *mapping, struct dstrace_log_map *map)
{
	const char *path = path_of(mapping, map->path);
	size_t length = strlen(path);
	size_t padded = ALIGN(length + 1, 8);

	*map = (struct dstrace_log_map) {
		.header	= { .type = DSTRACE_LOG_MAP, .size = sizeof(*map) + padded },
		.start	= mapping->start,
		.length	= mapping->end - mapping->start,
		.prot	= (mapping->flags & VM_EXEC ? PROT_EXEC : 0) |
			  (mapping->flags & VM_READ ? PROT_READ : 0) |
			  (mapping->flags & VM_WRITE ? PROT_WRITE : 0),
		.flags	= mapping->flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE,
	};
	if (mapping->file) {
		struct inode *inode = file_inode(mapping->file);

		map->offset = (u64)mapping->pgoff << PAGE_SHIFT;
		map->inode = inode->i_ino;
		map->major = MAJOR(inode->i_sb->s_dev);
		map->minor = MINOR(inode->i_sb->s_dev);
	}
	memmove(map->path, path, length);
	memset(map->path + length, 0, padded - length);
}

void dstrace_log_mapping(const struct dstrace_mapping *mapping, struct dstrace_log_map *record)
{
	describe_mapping(mapping, record);
	publish(&(struct notice) { mapping->audience, mapping, record });
}

void dstrace_log_lost_mapping(enum dstrace_audience audience)
{
	publish(&(struct notice) { .audience = audience });
}

static int want_data_maps(struct dstrace_refusal *why)
{
	WRITE_ONCE(data_maps_are_wanted, true);
	return 0;
}

static void ignore_data_maps(void)
{
	WRITE_ONCE(data_maps_are_wanted, false);
}

const struct dstrace_hook_group dstrace_data_map_hooks = {
	.setup		= want_data_maps,
	.teardown	= ignore_data_maps,
};

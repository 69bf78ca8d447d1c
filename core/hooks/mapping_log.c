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

struct notice {
	enum dstrace_audience audience;
	const struct dstrace_mapping *mapping;
	struct dstrace_log_map *record;		/* NULL for a loss */
	unsigned int told_count;
	struct {
		const void *owner;
		const struct signal_struct *process;
	} told[MAX_TOLD];
};

typedef bool task_visitor_t(struct task_struct *task, void *argument);

static bool data_maps_are_wanted;

static bool visit_threads(struct task_struct *process, task_visitor_t *visit, void *argument)
{
	struct task_struct *thread;

	for_each_thread(process, thread) {
		const struct mm_struct *mm = READ_ONCE(thread->mm);

		/* A thread that has exited has none. */
		if (mm && mm != current->mm)
			break;
		if (mm && thread != current && visit(thread, argument))
			return true;
	}
	return false;
}

static bool visit_other_processes(task_visitor_t *visit, void *argument)
{
	struct task_struct *process;

	/* The search is long, and as a rule the threads are the only users. */
	if (atomic_read(&current->mm->mm_users) <= atomic_read(&current->signal->live))
		return false;
	for_each_process(process)
		if (!same_thread_group(process, current) && visit_threads(process, visit, argument))
			return true;
	return false;
}

/* Calls @visit for the other tasks that use our address space, until it returns true. */
static bool visit_sharers(task_visitor_t *visit, void *argument)
{
	bool found;

	rcu_read_lock();
	found = visit_threads(current, visit, argument) || visit_other_processes(visit, argument);
	rcu_read_unlock();
	return found;
}

static bool is_listening(const struct dstrace_tracer *tracer, void *argument)
{
	const struct notice *notice = argument;

	return tracer->config.mappings && !READ_ONCE(tracer->ended) &&
	       notice->audience &
	       (tracer->config.data_maps ? DSTRACE_FOR_DATA_MAPS : DSTRACE_FOR_CODE_MAPS);
}

static bool has_listener(struct task_struct *task, void *notice)
{
	struct dstrace_tracer *tracer;

	hlist_for_each_entry_rcu(tracer, dstrace_task_bucket(task), binding)
		if (tracer->config.task == task && is_listening(tracer, notice))
			return true;
	return false;
}

/* Every process on the machine comes here for each mapping, and most leave at the first test. */
bool dstrace_has_audience(enum dstrace_audience audience)
{
	struct notice notice = { .audience = audience };

	if (audience == DSTRACE_FOR_DATA_MAPS && !READ_ONCE(data_maps_are_wanted))
		return false;
	return dstrace_any_resident(is_listening, &notice) || visit_sharers(has_listener, &notice);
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

/* A CPU's tracer logs a change once for each task of another process that it affects. */
struct cpu_notice {
	struct dstrace_tracer *tracer;
	struct dstrace_log_map *record;
};

static bool log_for_task(struct task_struct *task, void *argument)
{
	const struct cpu_notice *notice = argument;

	dstrace_log(notice->tracer, task, &notice->record->header);
	return false;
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
	if (!tracer->config.task) {
		struct cpu_notice other = { tracer, notice->record };

		/* Our own record comes last, as it also says whose branches follow. */
		rcu_read_lock();
		visit_other_processes(log_for_task, &other);
		rcu_read_unlock();
	}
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

static bool tell_tracers_of(struct task_struct *task, void *notice)
{
	struct dstrace_tracer *tracer;
	unsigned long flags;

	hlist_for_each_entry_rcu(tracer, dstrace_task_bucket(task), binding) {
		if (tracer->config.task != task || !is_listening(tracer, notice) ||
		    reader_is_told(notice, tracer))
			continue;
		/* The file must be offered in this task. The lock keeps the sink alive. */
		raw_spin_lock_irqsave(&tracer->lock, flags);
		offer_file(tracer, notice);
		raw_spin_unlock_irqrestore(&tracer->lock, flags);
		dstrace_update(tracer, tell, notice);
	}
	return false;
}

static void publish(struct notice *notice)
{
	dstrace_visit_residents(offer_file, notice);
	/* The other threads' branches so far belong to whatever was mapped here before. */
	dstrace_mark_threads(false);
	dstrace_update_residents(is_listening, tell, notice);
	visit_sharers(tell_tracers_of, notice);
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

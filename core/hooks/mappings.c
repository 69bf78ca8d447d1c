// SPDX-License-Identifier: GPL-2.0
/*
 * Logging the mappings that a traced task makes. The probe runs in that task, so the tracers to
 * tell are those that reside on this CPU.
 *
 * The probe cannot sleep, and under PREEMPT_RT d_path() can. There the probe only records each
 * mapping, and task work logs them, in order, before the task returns to user mode.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/base/compat.h"
#include "core/base/task_work.h"
#include "core/hooks/jit_code.h"
#include "core/hooks/mappings.h"
#include "core/hooks/ranges.h"
#include "core/percpu/interrupt.h"
#include "core/percpu/log.h"
#include "core/percpu/visit.h"

#define MAP_RECORD_MAX	(sizeof(struct dstrace_log_map) + PATH_MAX)

/* An exec makes about ten mappings, but mprotect() makes one for each VMA that it covers. */
#define MAX_POSTPONED_BY_TASK	256
#define MAX_POSTPONED		(IS_ENABLED(CONFIG_PREEMPT_RT) ? 8 * MAX_POSTPONED_BY_TASK : 1)

struct mapping {
	unsigned long start, end, pgoff;
	vm_flags_t flags;
	struct file *file;
	const char *name;	/* if there is no file */
	bool is_fixed_code;
};

struct postponed {
	struct mapping mapping;
	struct task_struct *task;
	unsigned int rank;		/* among those of its task */
	struct list_head node;
	struct dstrace_task_work work;	/* in use if the rank is 0 */
};

static struct dstrace_log_map __percpu *map_records;

static struct postponed postponed[MAX_POSTPONED];
static DECLARE_BITMAP(postponed_in_use, MAX_POSTPONED);
static LIST_HEAD(unlogged);	/* oldest first */
static DEFINE_RAW_SPINLOCK(unlogged_lock);

static const char *name_of(struct vm_area_struct *vma)
{
	const struct mm_struct *mm = vma->vm_mm;

	if (vma->vm_file)
		return NULL;
	if (vma->vm_ops && vma->vm_ops->name)
		return vma->vm_ops->name(vma) ?: "";
	if (vma->vm_start <= mm->brk && vma->vm_end > mm->start_brk)
		return "[heap]";
	return vma->vm_start <= mm->start_stack && vma->vm_end >= mm->start_stack ? "[stack]" : "";
}

static const char *path_of(const struct mapping *mapping, char *buffer)
{
	const char *path = mapping->name ?: d_path(file_user_path(mapping->file), buffer, PATH_MAX);

	return IS_ERR(path) ? "[path too long]" : path;
}

static void describe_mapping(const struct mapping *mapping, struct dstrace_log_map *map)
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

static bool wants_mapping(const struct dstrace_tracer *tracer, bool executable)
{
	return tracer->config.mappings && (executable || tracer->config.data_maps);
}

static bool wants_vma(const struct dstrace_tracer *tracer, void *argument)
{
	const struct vm_area_struct *vma = argument;

	return wants_mapping(tracer, vma->vm_flags & VM_EXEC);
}

static bool wants_record(const struct dstrace_tracer *tracer, void *argument)
{
	const struct dstrace_log_map *map = argument;

	return wants_mapping(tracer, map->prot & PROT_EXEC);
}

static bool wants_any_mapping(const struct dstrace_tracer *tracer, void *unused)
{
	return tracer->config.mappings;
}

static void log_record(struct dstrace_tracer *tracer, void *argument)
{
	struct dstrace_log_map *map = argument;

	dstrace_log(tracer, current, &map->header);
	/* The reader has to find a JIT compiler's map of names while the task still lives. */
	if (tracer->config.mapped && (map->prot & PROT_EXEC) && !*map->path)
		dstrace_notify(tracer);
}

static void offer_file(struct dstrace_tracer *tracer, void *argument)
{
	const struct mapping *mapping = argument;

	if (tracer->config.mapped && wants_mapping(tracer, mapping->flags & VM_EXEC))
		tracer->config.mapped(tracer->sink, mapping->file);
}

static void log_mapping(const struct mapping *mapping, struct dstrace_log_map *map)
{
	describe_mapping(mapping, map);
	if (mapping->file && S_ISREG(file_inode(mapping->file)->i_mode))
		dstrace_visit_residents(offer_file, (void *)mapping);
	/* The other threads' branches so far belong to whatever was mapped here before. */
	dstrace_mark_threads(false);
	dstrace_update_residents(wants_record, log_record, map);
	if (mapping->is_fixed_code)
		dstrace_save_code(mapping->start, mapping->end);
}

static void log_loss(struct dstrace_tracer *tracer, void *unused)
{
	dstrace_log_gap(tracer, DSTRACE_GAP_LOG_FULL, 1);
}

static struct postponed *take_oldest_of_current(void)
{
	struct postponed *entry, *found = NULL;

	raw_spin_lock(&unlogged_lock);
	list_for_each_entry(entry, &unlogged, node) {
		if (entry->task == current) {
			list_del(&entry->node);
			found = entry;
			break;
		}
	}
	raw_spin_unlock(&unlogged_lock);
	return found;
}

static void free_entry(struct postponed *entry)
{
	clear_bit_unlock(entry - postponed, postponed_in_use);
}

/*
 * Call from task work. Work that may wait for long calls this first, so that it does not keep
 * entries of the shared array from other tasks.
 */
void dstrace_log_postponed_mappings(void)
{
	struct dstrace_log_map *map = NULL;
	struct postponed *entry;

	while (IS_ENABLED(CONFIG_PREEMPT_RT) && (entry = take_oldest_of_current())) {
		map = map ?: kmalloc(MAP_RECORD_MAX, GFP_KERNEL);
		/* If the task is exiting, its traces have ended. */
		if (map && current->mm)
			log_mapping(&entry->mapping, map);
		else if (current->mm)
			dstrace_update_residents(wants_any_mapping, log_loss, NULL);
		if (entry->mapping.file)
			fput(entry->mapping.file);
		if (entry->rank)
			free_entry(entry);
	}
	kfree(map);
}

static void log_in_task(struct dstrace_task_work *work)
{
	dstrace_log_postponed_mappings();
	free_entry(container_of(work, struct postponed, work));
}

/* With unlogged_lock held. */
static unsigned int next_rank(void)
{
	struct postponed *entry;

	list_for_each_entry_reverse(entry, &unlogged, node)
		if (entry->task == current)
			return entry->rank + 1;
	return 0;
}

static bool postpone(const struct mapping *mapping)
{
	unsigned int index, rank;
	struct postponed *entry;
	bool done = false;

	raw_spin_lock(&unlogged_lock);
	index = find_first_zero_bit(postponed_in_use, MAX_POSTPONED);
	rank = next_rank();
	if (index >= MAX_POSTPONED || rank >= MAX_POSTPONED_BY_TASK)
		goto unlock;
	entry = &postponed[index];
	*entry = (struct postponed) { *mapping, current, rank, .work.run = log_in_task };
	done = rank || dstrace_task_work_add(current, &entry->work);
	if (!done)
		goto unlock;
	set_bit(index, postponed_in_use);
	list_add_tail(&entry->node, &unlogged);
	if (mapping->file)
		get_file(mapping->file);
unlock:
	raw_spin_unlock(&unlogged_lock);
	return done;
}

static int on_mmap(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)regs_get_kernel_argument(regs, 0);
	struct mapping mapping;

	if (vma->vm_mm != current->mm)
		return 0;
	/* Another thread may be traced, even if this one is not. */
	dstrace_ranges_mapped(vma);
	if (!dstrace_cpu_is_traced() || !dstrace_any_resident(wants_vma, vma))
		return 0;

	mapping = (struct mapping) {
		.start		= vma->vm_start,
		.end		= vma->vm_end,
		.pgoff		= vma->vm_pgoff,
		.flags		= vma->vm_flags,
		.file		= vma->vm_file,
		.name		= name_of(vma),
		.is_fixed_code	= dstrace_is_fixed_code(vma),
	};
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		log_mapping(&mapping, this_cpu_ptr(map_records));
	else if (!postpone(&mapping))
		dstrace_update_residents(wants_any_mapping, log_loss, NULL);
	return 0;
}

static struct dstrace_probe mmap_probe = {
	"perf_event_mmap", "tracing through /dev/dstrace", .on_entry = on_mmap
};

static int alloc_records(struct dstrace_refusal *why)
{
	map_records = __alloc_percpu(MAP_RECORD_MAX, __alignof__(struct dstrace_log_map));
	return map_records ? 0 : dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
}

static void free_records(void)
{
	free_percpu(map_records);
}

const struct dstrace_hook_group dstrace_mmap_hooks = {
	.probes		= &mmap_probe,
	.count		= 1,
	.setup		= alloc_records,
	.teardown	= free_records,
};

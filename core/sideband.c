// SPDX-License-Identifier: GPL-2.0
/*
 * What a task does that a reader of its branches must know: mappings, exec,
 * fork, names and death. Each probe runs in that task, so the tracers to tell
 * are those that reside on this CPU. A stopped tracer is told too, since it may
 * start later.
 */
#include <linux/binfmts.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/percpu.h>
#include <linux/sched/coredump.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "core/log.h"
#include "core/probes.h"
#include "core/tracer.h"

#define MAP_RECORD_MAX	(sizeof(struct dstrace_log_map) + PATH_MAX)

static struct dstrace_log_map __percpu *map_records;

struct news {
	dstrace_change_t *tell;
	void *what;
};

static void tell_resident(struct dstrace_tracer *tracer, void *argument)
{
	struct news *news = argument;

	if (tracer->config.placed)
		return;
	dstrace_unit_stop(tracer);
	news->tell(tracer, news->what);
	/* If it has ended it may be released, but RCU keeps the memory. */
	dstrace_unit_start(tracer);
}

/* @tell runs with the unit stopped, so the record's position is exact. */
static void tell_residents(dstrace_change_t *tell, void *what)
{
	struct news news = { tell, what };

	dstrace_visit_residents(tell_resident, &news);
}

static void tell_record(struct dstrace_tracer *tracer, void *record)
{
	dstrace_log(tracer, current, record);
}

static const char *path_of(struct vm_area_struct *vma, char *buffer)
{
	const struct mm_struct *mm = vma->vm_mm;

	if (vma->vm_file) {
		const char *name = file_path(vma->vm_file, buffer, PATH_MAX);

		return IS_ERR(name) ? "[path too long]" : name;
	}
	if (vma->vm_ops && vma->vm_ops->name)
		return vma->vm_ops->name(vma) ?: "";
	if (vma->vm_start <= mm->brk && vma->vm_end > mm->start_brk)
		return "[heap]";
	return vma->vm_start <= mm->start_stack && vma->vm_end >= mm->start_stack ? "[stack]" : "";
}

static void describe_mapping(struct vm_area_struct *vma, struct dstrace_log_map *map)
{
	const char *path = path_of(vma, map->path);
	size_t length = strlen(path);
	size_t padded = ALIGN(length + 1, 8);

	*map = (struct dstrace_log_map) {
		.header	= { .type = DSTRACE_LOG_MAP, .size = sizeof(*map) + padded },
		.start	= vma->vm_start,
		.length	= vma->vm_end - vma->vm_start,
		.prot	= (vma->vm_flags & VM_EXEC ? PROT_EXEC : 0) |
			  (vma->vm_flags & VM_READ ? PROT_READ : 0) |
			  (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0),
		.flags	= vma->vm_flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE,
	};
	if (vma->vm_file) {
		struct inode *inode = file_inode(vma->vm_file);

		map->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		map->inode = inode->i_ino;
		map->major = MAJOR(inode->i_sb->s_dev);
		map->minor = MINOR(inode->i_sb->s_dev);
	}
	memmove(map->path, path, length);
	memset(map->path + length, 0, padded - length);
}

static void tell_mark(struct dstrace_tracer *tracer, void *unused)
{
	dstrace_log_mark(tracer);
}

static void mark_sibling(void *mm)
{
	if (current->mm == mm)
		tell_residents(tell_mark, NULL);
}

/* Dates the branches that this process has taken so far. */
void dstrace_mark_threads(bool this_one_too)
{
	struct mm_struct *mm = current->mm;

	if (atomic_read(&mm->mm_users) > 1 && !irqs_disabled())
		smp_call_function_many(mm_cpumask(mm), mark_sibling, mm, 1);
	if (this_one_too)
		mark_sibling(mm);
}

static void ask_data_maps(struct dstrace_tracer *tracer, void *wanted)
{
	*(bool *)wanted |= tracer->config.data_maps;
}

static void tell_data_map(struct dstrace_tracer *tracer, void *map)
{
	if (tracer->config.data_maps)
		tell_resident(tracer, &(struct news) { tell_record, map });
}

static void on_data_mmap(struct vm_area_struct *vma, struct dstrace_log_map *map)
{
	bool wanted = false;

	dstrace_visit_residents(ask_data_maps, &wanted);
	if (!wanted)
		return;
	dstrace_mark_threads(false);
	describe_mapping(vma, map);
	dstrace_visit_residents(tell_data_map, map);
}

static int on_mmap(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)regs_get_kernel_argument(regs, 0);
	struct dstrace_log_map *map = this_cpu_ptr(map_records);

	if (vma->vm_mm != current->mm)
		return 0;
	/* Another thread may be traced, even if this one is not. */
	dstrace_ranges_mapped(vma);
	if (!dstrace_cpu_is_traced())
		return 0;
	if (!(vma->vm_flags & VM_EXEC)) {
		on_data_mmap(vma, map);
		return 0;
	}

	/* The other threads ran what was at this address before. */
	dstrace_mark_threads(false);

	describe_mapping(vma, map);
	tell_residents(tell_record, map);
	dstrace_code_mapped(vma);
	return 0;
}

static void log_name(struct dstrace_tracer *tracer, enum dstrace_log_type type,
		     struct task_struct *task, const char *name)
{
	struct dstrace_log_name record = {
		.header	= { .type = type, .size = sizeof(record) },
		.tid	= dstrace_log_id(tracer, task, PIDTYPE_PID),
	};

	strscpy_pad(record.name, name, sizeof(record.name));
	dstrace_log(tracer, current, &record.header);
}

static bool gains_privilege(const struct linux_binprm *bprm)
{
	return bprm->secureexec || get_dumpable(current->mm) != SUID_DUMP_USER;
}

static void tell_privilege(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->config.task)
		dstrace_end(tracer, DSTRACE_END_PRIVILEGED);
}

static void tell_exec(struct dstrace_tracer *tracer, void *bprm)
{
	if (tracer->config.task && gains_privilege(bprm)) {
		dstrace_end(tracer, DSTRACE_END_PRIVILEGED);
		return;
	}

	dstrace_ranges_forget(tracer);
	log_name(tracer, DSTRACE_LOG_EXEC, current, current->comm);
	if (tracer->config.start_on_exec) {
		tracer->config.start_on_exec = false;
		dstrace_mark_started(tracer);
		dstrace_log_switch_in(tracer, current, DSTRACE_IN_STARTED, 0);
	}
}

/*
 * The task has its new credentials here, and none of the new program is mapped.
 * At sched_process_exec the log would hold a privileged program's layout.
 */
static int on_exec(struct kprobe *probe, struct pt_regs *regs)
{
	tell_residents(tell_exec, (void *)regs_get_kernel_argument(regs, 0));
	return 0;
}

/* All kprobes can be disarmed at run time, and permission must not go with them. */
static void after_exec(void *unused, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	if (gains_privilege(bprm))
		tell_residents(tell_privilege, NULL);
}

struct rename {
	struct task_struct *task;
	const char *name;
};

static void tell_rename(struct dstrace_tracer *tracer, void *argument)
{
	struct rename *rename = argument;

	log_name(tracer, DSTRACE_LOG_RENAME, rename->task, rename->name);
}

static void on_rename(void *unused, struct task_struct *task, const char *name)
{
	struct rename rename = { task, name };

	if (!current->in_execve && same_thread_group(task, current))
		tell_residents(tell_rename, &rename);
}

static void tell_fork(struct dstrace_tracer *tracer, void *child)
{
	struct dstrace_log_fork record = {
		.header		= { .type = DSTRACE_LOG_FORK, .size = sizeof(record) },
		.child_pid	= dstrace_log_id(tracer, child, PIDTYPE_TGID),
		.child_tid	= dstrace_log_id(tracer, child, PIDTYPE_PID),
	};

	dstrace_log(tracer, current, &record.header);
	if (tracer->config.forked)
		tracer->config.forked(tracer->sink, child);
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	tell_residents(tell_fork, child);
}

static void on_signal(void *unused, int signal, struct kernel_siginfo *info,
		      struct k_sigaction *action)
{
	unsigned long ip = instruction_pointer(current_pt_regs());
	struct dstrace_log_fatal record = {
		.header	= { .type = DSTRACE_LOG_FATAL, .size = sizeof(record) },
		.signal	= signal,
		/* It is the task's own value. With 32 bits, many a wild pointer is this high. */
		.ip	= ip < TASK_SIZE_MAX || IS_ENABLED(CONFIG_X86_32) ? ip : 0,
	};

	if (sig_kernel_coredump(signal) && action->sa.sa_handler == SIG_DFL)
		tell_residents(tell_record, &record);
}

static void tell_exit(struct dstrace_tracer *tracer, void *unused)
{
	struct dstrace_log_header record = { .type = DSTRACE_LOG_EXIT, .size = sizeof(record) };

	if (tracer->config.task)
		dstrace_log_switch_out(tracer, current, DSTRACE_OUT_EXITED);
	dstrace_log(tracer, current, &record);
	if (tracer->config.task)
		dstrace_end(tracer, DSTRACE_END_EXITED);
}

static void on_exit(void *unused, struct task_struct *task)
{
	tell_residents(tell_exit, NULL);
}

static struct dstrace_probe probes[] = {
	{ "setup_new_exec",	.on_entry = on_exec },
	{ "perf_event_mmap",	.on_entry = on_mmap },
	{ "task_rename",	.on_tracepoint = on_rename },
	{ "signal_deliver",	.on_tracepoint = on_signal },
	{ "sched_process_exec",	.on_tracepoint = after_exec },
	{ "sched_process_fork",	.on_tracepoint = on_fork },
	{ "sched_process_exit",	.on_tracepoint = on_exit },
};

int dstrace_sideband_get(void)
{
	int err;

	map_records = __alloc_percpu(MAP_RECORD_MAX, __alignof__(struct dstrace_log_map));
	if (!map_records)
		return -ENOMEM;
	err = dstrace_probes_attach(probes, ARRAY_SIZE(probes));
	if (err)
		free_percpu(map_records);
	return err;
}

void dstrace_sideband_put(void)
{
	dstrace_probes_detach(probes, ARRAY_SIZE(probes));
	free_percpu(map_records);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * In task work the copy can be whole: it may fault pages in, and wait for the reader. A probe can
 * do neither, so there it ends at the first page that is absent, or when the log is getting full.
 */
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/base/compat.h"
#include "core/device/ring_sink.h"
#include "core/device/stack_copy.h"
#include "core/percpu/log.h"
#include "core/percpu/tracer.h"
#include "core/percpu/visit.h"

#define RED_ZONE	128
/* Further than this below its top, a stack pointer is in some other stack. */
#define DEEPEST_STACK	SZ_1G
/* After an overflow, the stack pointer is in the guard. So much is tried of an unknown stack. */
#define WIDEST_GUARD	SZ_64K
/* With interrupts off, in pieces that fit on the kernel's stack. */
#define MOST_ATOMIC	SZ_64K
#define ATOMIC_PIECE	256

struct copy {
	struct dstrace_rings *rings;
	struct dstrace_log_stack *piece;
	size_t piece_size;
	size_t most;			/* of each stack */
	bool atomic;
};

/* Whether the reader may have the registers and the memory of @task, whose mm is @mm or NULL. */
bool dstrace_may_show(const struct dstrace_rings *rings, struct task_struct *task,
		      struct mm_struct *mm)
{
	bool dumpable;

	if (!mm)
		return false;
	rcu_read_lock();
	dumpable = task_is_dumpable(task, mm);
	rcu_read_unlock();
	return dumpable || rings->spec.sees_undumpable;
}

static bool is_on_alternate(const struct dstrace_moments *moments, unsigned long sp)
{
	return sp - moments->alternate < moments->alternate_size;
}

/*
 * Where the task's own stack begins, or 0. Above that are the environment, or what else is mapped
 * there. A C library keeps a thread's id at the top of that thread's stack.
 */
unsigned long dstrace_stack_top(const struct dstrace_moments *moments, struct task_struct *task,
				struct mm_struct *mm)
{
	unsigned long sp = user_stack_pointer(task_pt_regs(task));
	unsigned long first, own;

	if (is_on_alternate(moments, sp))
		sp = moments->interrupted;
	first = mm->start_stack - sp;
	own = (unsigned long)task->clear_child_tid - sp;
	return min(first, own) < DEEPEST_STACK ? sp + min(first, own) : 0;
}

struct entry {
	struct dstrace_rings *rings;
	struct dstrace_log_header *record;
	bool logged;
};

static bool writes_to_rings(const struct dstrace_tracer *tracer, void *argument)
{
	struct entry *entry = argument;

	return tracer->sink == &entry->rings->sink && !READ_ONCE(entry->rings->ended);
}

static void log_entry(struct dstrace_tracer *tracer, void *argument)
{
	struct entry *entry = argument;

	dstrace_log(tracer, current, entry->record);
	entry->logged = true;
}

/* For task work, which keeps the rings but not their tracer. False if that has gone. */
bool dstrace_log_in_task(struct dstrace_rings *rings, struct dstrace_log_header *record)
{
	struct entry entry = { rings, record };

	dstrace_update_residents(writes_to_rings, log_entry, &entry);
	return entry.logged;
}

static bool read_user(const struct copy *copy, unsigned long address, size_t size)
{
	const void __user *from = (const void __user *)address;

	if (copy->atomic)
		return !copy_from_user_nofault(copy->piece->bytes, from, size);
	cond_resched();
	return !copy_from_user(copy->piece->bytes, from, size);
}

static bool log_piece(struct copy *copy, unsigned long address, size_t size)
{
	struct dstrace_log_stack *piece = copy->piece;
	struct dstrace_rings *rings = copy->rings;

	/* The reader can draw a copy out, while another thread makes the process undumpable. */
	if (!dstrace_may_show(rings, current, current->mm))
		return false;
	piece->header.type = DSTRACE_LOG_STACK;
	piece->header.size = struct_size(piece, bytes, size);
	piece->address = address;
	if (copy->atomic) {
		if (dstrace_ring_room(&rings->log) < rings->log.size / 3)
			return false;
		dstrace_log(rings->sink.tracer, current, &piece->header);
	} else if (!dstrace_rings_await_room(rings) ||
		   !dstrace_log_in_task(rings, &piece->header)) {
		return false;
	}
	piece->index++;
	return true;
}

/* The first address from @start on that can be read, or @limit. */
static unsigned long pass_guard(const struct copy *copy, unsigned long start, unsigned long limit)
{
	if (copy->atomic && limit - start > WIDEST_GUARD)
		limit = start + WIDEST_GUARD;
	while (start < limit && !read_user(copy, start, 1)) {
		start = PAGE_ALIGN(start + 1) ?: limit;
		if (start < limit && limit - start > DSTRACE_MAX_STACK_COPY)
			start = limit - DSTRACE_MAX_STACK_COPY;
	}
	return min(start, limit);
}

/* @top is 0 if it is not known. */
static void copy_one(struct copy *copy, unsigned long sp, unsigned long top)
{
	unsigned long at = ALIGN_DOWN(sp - RED_ZONE, sizeof(u64));
	size_t left = copy->most, size;

	top = ALIGN(top, sizeof(u64));
	at = pass_guard(copy, at, top ?: at + WIDEST_GUARD);
	left = min_t(size_t, left, top ? top - at : DSTRACE_MAX_FOREIGN_COPY);
	for (; left; at += size, left -= size) {
		size = min3(left, copy->piece_size, (size_t)(PAGE_SIZE - offset_in_page(at)));
		if (!read_user(copy, at, size) || !log_piece(copy, at, size))
			break;
	}
}

static bool copy_both(struct copy *copy, enum dstrace_occasion occasion)
{
	const struct dstrace_moments *moments = &copy->rings->moments;
	unsigned long sp = user_stack_pointer(current_pt_regs());

	memset(copy->piece, 0, sizeof(*copy->piece));
	copy->piece->occasion = occasion;
	/* This fault is not counted yet. */
	if (occasion == DSTRACE_AT_FAULT && moments->faults >= DSTRACE_RARE_FAULTS)
		copy->most = DSTRACE_MAX_FAULT_COPY;
	if (is_on_alternate(moments, sp)) {
		copy_one(copy, sp, moments->alternate + moments->alternate_size);
		sp = moments->interrupted;
	}
	copy_one(copy, sp, dstrace_stack_top(moments, current, current->mm));
	return copy->piece->index;
}

/* In task work. */
bool dstrace_copy_stack(struct dstrace_rings *rings, enum dstrace_occasion occasion)
{
	struct copy copy = {
		.rings		= rings,
		.piece_size	= min_t(size_t, PAGE_SIZE, rings->log.size / 8),
		.most		= DSTRACE_MAX_STACK_COPY,
	};
	bool copied;

	copy.piece = kmalloc(struct_size(copy.piece, bytes, copy.piece_size),
			     GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	copied = copy.piece && copy_both(&copy, occasion);
	kfree(copy.piece);
	return copied;
}

/* With the tracer's unit stopped. */
bool dstrace_copy_stack_atomic(struct dstrace_rings *rings, enum dstrace_occasion occasion)
{
	u64 room[(sizeof(struct dstrace_log_stack) + ATOMIC_PIECE) / sizeof(u64)];
	struct copy copy = {
		.rings		= rings,
		.piece		= (struct dstrace_log_stack *)room,
		.piece_size	= ATOMIC_PIECE,
		.most		= MOST_ATOMIC,
		.atomic		= true,
	};

	return copy_both(&copy, occasion);
}

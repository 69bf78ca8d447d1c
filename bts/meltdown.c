// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping branches from Meltdown.
 *
 * Under PTI the BTS buffer has to be in the user page tables, where user code can read it on
 * the CPUs that need PTI. So each drain wipes it. While BTS stores the branches of the kernel or
 * of several tasks, each return to user mode also moves the new records to memory that only the
 * kernel maps. The index stays where it is, so the sink and the threshold see nothing of this.
 *
 * That leaves the way out: the branches from there to user mode. An NMI returns without notifiers,
 * but our handlers drain the buffer and restart BTS last, so it too leaves only its way out.
 * Neither path tells anything of anyone's data.
 *
 * Nothing hides a record from the core's other thread, which MDS lets read every store anyway.
 */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "bts/meltdown.h"
#include "core/base/compat.h"
#include "core/percpu/interrupt.h"
#include "ds/area.h"

struct meltdown_cpu {
	struct user_return_notifier notifier;
	bool stores_secrets;	/* BTS runs, for the kernel or several tasks */
	size_t moved;		/* bytes, from the start of the buffer */
	void *hidden;		/* has them, at the same offsets */
};

static DEFINE_PER_CPU(struct meltdown_cpu, meltdown_cpu);

static bool is_exposed(void)
{
	return boot_cpu_has(X86_FEATURE_PTI);
}

static void move_up_to(struct meltdown_cpu *cpu, size_t size)
{
	void *buffer = dstrace_ds_bts_buffer(smp_processor_id());

	if (size <= cpu->moved || size > BTS_BUFFER_SIZE)
		return;
	memcpy(cpu->hidden + cpu->moved, buffer + cpu->moved, size - cpu->moved);
	memset(buffer + cpu->moved, 0, size - cpu->moved);
	cpu->moved = size;
}

static void on_user_return(struct user_return_notifier *notifier)
{
	struct meltdown_cpu *cpu = container_of(notifier, struct meltdown_cpu, notifier);
	u64 control;

	if (!READ_ONCE(cpu->stores_secrets))
		return;
	dstrace_cpu_lock();
	/*
	 * Test again, since an NMI may have stopped BTS before the lock. BTS is off during the
	 * copy, which would otherwise make records itself.
	 */
	if (cpu->stores_secrets) {
		rdmsrq(MSR_IA32_DEBUGCTLMSR, control);
		wrmsrq(MSR_IA32_DEBUGCTLMSR, control & ~(u64)dstrace_abilities.debugctl.trace);
		move_up_to(cpu, dstrace_ds_bts_used());
		wrmsrq(MSR_IA32_DEBUGCTLMSR, control);
	}
	dstrace_cpu_unlock();
}

void bts_meltdown_begin(bool stores_secrets)
{
	this_cpu_write(meltdown_cpu.moved, 0);
	this_cpu_write(meltdown_cpu.stores_secrets, stores_secrets);
}

/* Returns where the @size bytes of records are. There is room for a whole buffer. */
void *bts_meltdown_gather(size_t size)
{
	struct meltdown_cpu *cpu = this_cpu_ptr(&meltdown_cpu);

	WRITE_ONCE(cpu->stores_secrets, false);
	if (!cpu->moved)
		return dstrace_ds_bts_buffer(smp_processor_id());
	move_up_to(cpu, size);
	return cpu->hidden;
}

void bts_meltdown_wipe(size_t size)
{
	if (is_exposed())
		memset(dstrace_ds_bts_buffer(smp_processor_id()), 0, size);
}

void bts_meltdown_watch_cpu(void)
{
	struct user_return_notifier *notifier = this_cpu_ptr(&meltdown_cpu.notifier);

	notifier->on_user_return = on_user_return;
	if (is_exposed())
		user_return_notifier_register(notifier);
}

void bts_meltdown_leave_cpu(void)
{
	if (is_exposed())
		user_return_notifier_unregister(this_cpu_ptr(&meltdown_cpu.notifier));
}

/* For a tracer whose buffer would get the kernel's branches. */
int bts_meltdown_check(struct dstrace_refusal *why)
{
	if (!is_exposed() || IS_ENABLED(CONFIG_USER_RETURN_NOTIFIER))
		return 0;
	return dstrace_refuse(why, -EPERM,
			      "user code could read these branches; build the kernel with KVM, or with dstrace in its tree");
}

int bts_meltdown_get(struct dstrace_refusal *why)
{
	int cpu;

	if (!is_exposed())
		return 0;
	for_each_possible_cpu(cpu) {
		void *hidden = kvmalloc_node(BTS_BUFFER_SIZE, GFP_KERNEL, cpu_to_node(cpu));

		if (!hidden) {
			bts_meltdown_put();
			return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
		}
		per_cpu(meltdown_cpu.hidden, cpu) = hidden;
	}
	return 0;
}

void bts_meltdown_put(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		kvfree(per_cpu(meltdown_cpu.hidden, cpu));
		per_cpu(meltdown_cpu.hidden, cpu) = NULL;
	}
}

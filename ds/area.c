// SPDX-License-Identifier: GPL-2.0
/*
 * The Debug Store area: perf's, or a private one (private_area.c) where perf has none.
 *
 * perf owns IA32_DS_AREA, and keeps it right across hotplug and resume. While any hardware event
 * exists, perf also has buffers in each CPU's entry area, the only memory that PTI maps in user
 * mode. So we hold one such event, disabled. The private area and its buffers are at the same
 * addresses as perf's.
 */
#include <linux/perf_event.h>

#include "core/base/backend.h"
#include "core/base/perf_events.h"
#include "ds/area.h"
#include "ds/private_area.h"

/* The BTS fields, in either layout. */
enum { BASE, INDEX, MAXIMUM, THRESHOLD };

static struct perf_event *ds_event;
static unsigned int users;

static int create_ds_event(struct dstrace_refusal *why)
{
	/* perf keeps its buffers even if this event's CPU goes offline. */
	ds_event = dstrace_create_disabled_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
	if (PTR_ERR_OR_ZERO(ds_event) == -ENOMEM)
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
	if (PTR_ERR_OR_ZERO(ds_event) == -EBUSY)
		return dstrace_refuse(why, -EBUSY, "another driver holds the performance counters");
	if (IS_ERR(ds_event))
		return dstrace_refuse(why, -EOPNOTSUPP,
				      "perf has no working PMU here (error %ld), and so no Debug Store area; see 'dmesg | grep Performance'",
				      PTR_ERR(ds_event));
	return 0;
}

int dstrace_ds_get(struct dstrace_refusal *why)
{
	int err = 0;

	if (!users)
		err = dstrace_abilities.perf_has_ds ? create_ds_event(why) :
						      dstrace_private_ds_create(why);
	WRITE_ONCE(users, users + !err);
	return err;
}

/* Every unit has stopped: the buffers may be unmapped now. */
void dstrace_ds_put(void)
{
	if (users == 1 && dstrace_abilities.perf_has_ds)
		perf_event_release_kernel(ds_event);
	else if (users == 1)
		dstrace_private_ds_destroy();
	WRITE_ONCE(users, users - 1);
}

/* Before each start of a unit. */
void dstrace_ds_enter_cpu(void)
{
	if (!dstrace_abilities.perf_has_ds)
		dstrace_private_ds_load();
}

/* A backend's leave_cpu. */
void dstrace_ds_leave_cpu(void *unused)
{
	if (!dstrace_abilities.perf_has_ds && READ_ONCE(users))
		dstrace_private_ds_unload(NULL);
}

static bool is_narrow(void)
{
	return IS_ENABLED(CONFIG_X86_32) && dstrace_abilities.field_size == sizeof(u32);
}

static u64 read_field(const void *area, unsigned int field)
{
	return is_narrow() ? READ_ONCE(((const u32 *)area)[field]) :
			     READ_ONCE(((const u64 *)area)[field]);
}

static void write_field(void *area, unsigned int field, u64 value)
{
	if (is_narrow())
		((u32 *)area)[field] = value;
	else
		((u64 *)area)[field] = value;
}

/* Installs @fields on this CPU, whose BTS is stopped, and returns the old ones. */
struct ds_fields dstrace_ds_swap_bts(const struct ds_fields *fields)
{
	void *area = dstrace_ds_area();
	struct ds_fields old = {
		.base		= read_field(area, BASE),
		.index		= read_field(area, INDEX),
		.maximum	= read_field(area, MAXIMUM),
		.threshold	= read_field(area, THRESHOLD),
	};

	write_field(area, BASE, fields->base);
	write_field(area, INDEX, fields->index);
	write_field(area, MAXIMUM, fields->maximum);
	write_field(area, THRESHOLD, fields->threshold);
	return old;
}

/* In one store, since perf's NMI handler may read the fields at any time. */
void dstrace_ds_rewind_bts(void)
{
	write_field(dstrace_ds_area(), INDEX, read_field(dstrace_ds_area(), BASE));
}

/* The bytes from the base to the index, on this CPU. */
size_t dstrace_ds_bts_used(void)
{
	return read_field(dstrace_ds_area(), INDEX) - read_field(dstrace_ds_area(), BASE);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The Precise Event-Based Sampling backend.
 *
 * perf runs the counter and owns the buffer, and we read the raw records before
 * it empties that. It does so at an interrupt, a switch, a read and an exit, but
 * always in one function, which we hook. We leave the index alone, since
 * perf counts events by the records that it finds, and remember how far we have
 * read instead.
 *
 * The counter runs from the request to the release. A stopped tracer only
 * passes over its records. A counter of kernel mode also samples the code
 * between a drain and the restart, and those records are part of the trace.
 */
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "core/base/compat.h"
#include "core/base/probes.h"
#include "core/base/word.h"
#include "core/percpu/interrupt.h"
#include "core/percpu/log.h"
#include "core/percpu/tracepoints.h"
#include "core/percpu/visit.h"
#include "ds/area.h"
#include "pebs/adaptive.h"
#include "pebs/counter.h"
#include "pebs/pebs.h"
#include "pebs/records.h"
#include "pebs/selftest.h"

/* perf multiplexes counters in turns of 1 ms or more. A shorter wait is noise in its accounting. */
#define LEAST_TURN_NS		(100 * NSEC_PER_USEC)

/* Set in a counter that has yet to overflow. None is narrower than 40 bits. */
#define COUNTER_IS_NEGATIVE	BIT_ULL(39)

/* More events than a working counter counts between its overflow and its reload. */
#define MOST_SKID		4096

/* One word, so that a drain can tell whether an NMI has changed it. */
union pebs_progress {
	struct {
		u32 read;		/* bytes of perf's buffer */
		u32 emptied;		/* how often perf has come to empty it */
	};
	u64 both;
};

struct pebs_cpu {
	struct dstrace_tracer *tracer;	/* that is running here */
	union pebs_progress progress;
	bool awaits_restart;		/* a sampler of the kernel was the last to be drained */
	struct pebs_taker drained;	/* for its records */
	unsigned long dropped;		/* those that perf has thrown away since */
	struct ds_fields perfs;		/* while a direct buffer is in use */
};

static DEFINE_PER_CPU(struct pebs_cpu, pebs_cpu);

/*
 * The tracer's event that has a counter on this CPU, or NULL. perf switches its events after our
 * switch hook has run, and until then the records in the buffer are the previous task's.
 */
static struct perf_event *counter_here(const struct pebs_sampler *pebs)
{
	unsigned int i;

	for (i = 0; i < pebs->counters.count; i++)
		if (READ_ONCE(pebs->counters.events[i]->oncpu) == smp_processor_id())
			return pebs->counters.events[i];
	return NULL;
}

/* perf turns PEBS off while it rearranges its events, and then any counter may have used it. */
static u32 other_pebs_counters(unsigned int ours)
{
	u64 enabled;

	rdmsrq(MSR_IA32_PEBS_ENABLE, enabled);
	return (enabled & BIT_ULL(ours) ? enabled : U32_MAX) & ~BIT_ULL(ours);
}

static void make_taker(const struct dstrace_tracer *tracer, const struct perf_event *event,
		       struct pebs_taker *taker)
{
	*taker = (struct pebs_taker) {
		.format		= dstrace_abilities.pebs_format,
		.record_size	= dstrace_abilities.pebs_record_size,
		.counter	= event->hw.idx,
		.user_only	= !tracer->config.kernel,
	};
	if (taker->format == 1 || taker->format == 2)
		taker->other_counters = other_pebs_counters(taker->counter);
}

static void trace_sample(struct dstrace_tracer *tracer, const struct pebs_taker *taker,
			 const u64 *record)
{
	trace_dstrace_batch(tracer, record, taker->record_size);
	if (trace_dstrace_sample_enabled()) {
		struct pebs_summary summary = pebs_summarize(taker, record);

		trace_dstrace_sample(tracer, summary.ip, summary.address, summary.latency);
	}
}

/*
 * A counter that samples kernel mode is disabled while its records are read. With a short period,
 * reading each record would make another, and each drain would lead to the next without end.
 * Returns the value of IA32_PERF_GLOBAL_CTRL to restore, or 0.
 */
static u64 disable_counter(const struct pebs_taker *taker)
{
	u64 counting;

	if (taker->user_only)
		return 0;
	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, counting);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, counting & ~BIT_ULL(taker->counter));
	return counting;
}

static void reload_counter(const struct perf_event *event)
{
	wrmsrq(event->hw.event_base,
	       -event->hw.sample_period & GENMASK_ULL(dstrace_abilities.counter_width - 1, 0));
}

/*
 * A sample that finds the buffer full is dropped, and its counter is not reloaded: it would count
 * on from 0, and take no more samples. perf does not notice.
 */
static void reload_if_overrun(struct pebs_sampler *pebs, const struct perf_event *event,
			      const struct pebs_taker *taker)
{
	const struct debug_store *ds = dstrace_ds_area();
	u64 room = ds->pebs_absolute_maximum - READ_ONCE(ds->pebs_index), value;
	size_t size = dstrace_abilities.pebs_record_size;

	/* Another event's groups make every adaptive record longer. */
	if (dstrace_abilities.pebs_format >= PEBS_FIRST_ADAPTIVE_FORMAT)
		size = pebs_size_at(taker, (void *)(unsigned long)ds->pebs_buffer_base,
				    READ_ONCE(ds->pebs_index) - ds->pebs_buffer_base);
	if (room >= size || READ_ONCE(event->hw.state) & PERF_HES_STOPPED)
		return;
	rdmsrq(event->hw.event_base, value);
	if (value & COUNTER_IS_NEGATIVE)
		return;
	reload_counter(event);
	WRITE_ONCE(pebs->overrun, true);
}

/* The same, where perf has since emptied the buffer unseen, as while the tracer was stopped. */
static bool reload_if_stalled(const struct pebs_sampler *pebs)
{
	const struct perf_event *event = counter_here(pebs);
	u64 value;

	if (!event || READ_ONCE(event->hw.state) & PERF_HES_STOPPED)
		return false;
	rdmsrq(event->hw.event_base, value);
	if (value & COUNTER_IS_NEGATIVE || value <= MOST_SKID)
		return false;
	reload_counter(event);
	return true;
}

/* Formats before 3 have no time. The others have the TSC, which drifts from the log's clock. */
static void date_batch(struct dstrace_tracer *tracer)
{
	struct dstrace_log_clock mark = {
		.header	= { .type = DSTRACE_LOG_MARK, .size = sizeof(mark) },
		.tsc	= rdtsc_ordered(),
	};

	dstrace_log(tracer, NULL, &mark.header);
}

static u32 bytes_in_buffer(void)
{
	const struct debug_store *ds = dstrace_ds_area();
	u64 end = min(READ_ONCE(ds->pebs_index), ds->pebs_absolute_maximum);

	return end > ds->pebs_buffer_base ? end - ds->pebs_buffer_base : 0;
}

/* With no @tracer it only counts. Returns the number of records that no sink got. */
static u64 take_records(const struct pebs_taker *taker, struct dstrace_tracer *tracer)
{
	const void *buffer = (void *)(unsigned long)dstrace_ds_area()->pebs_buffer_base;
	struct pebs_cpu *cpu = this_cpu_ptr(&pebs_cpu);
	u64 copy[PEBS_MAX_RECORD_SIZE / sizeof(u64)];
	union pebs_progress old, new;
	bool written = false;
	u64 lost = 0, counting;
	size_t at, size;

	old.both = READ_ONCE(cpu->progress.both);
	new = (union pebs_progress) { .read = bytes_in_buffer(), .emptied = old.emptied };
	/* If the exchange fails, an NMI has counted these records and emptied the buffer. */
	if (old.read >= new.read ||
	    cmpxchg64_local(&cpu->progress.both, old.both, new.both) != old.both)
		return 0;
	counting = disable_counter(taker);

	for (at = old.read; (size = pebs_size_at(taker, buffer + at, new.read - at)); at += size) {
		enum pebs_verdict verdict = pebs_take(taker, buffer + at, copy);

		/*
		 * The record may have changed while it was copied, and then a user-mode trace
		 * would even get the kernel's state:
		 *
		 *	pebs_take() checks the record
		 *	an NMI makes perf empty the buffer
		 *	another counter stores a kernel sample in the slot
		 *	pebs_take() copies the slot
		 */
		barrier();
		if (verdict == PEBS_TAKEN && READ_ONCE(cpu->progress.emptied) != old.emptied)
			verdict = PEBS_LOST;
		if (verdict == PEBS_TAKEN && tracer) {
			trace_sample(tracer, taker, copy);
			tracer->sink->ops->write(tracer->sink, copy, taker->record_size);
			written = true;
		} else {
			lost += verdict != PEBS_SKIPPED;
		}
	}
	if (written)
		date_batch(tracer);
	if (counting)
		wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, counting);
	return lost;
}

/* Gives the sink the tracer's new records, or with @only_count none. Returns the rest's number. */
static u64 read_records(struct dstrace_tracer *tracer, bool only_count)
{
	struct pebs_sampler *pebs = tracer->backend_data;
	struct perf_event *event = counter_here(pebs);
	struct pebs_taker taker;

	if (!event || !bytes_in_buffer())
		return 0;
	make_taker(tracer, event, &taker);
	reload_if_overrun(pebs, event, &taker);
	return take_records(&taker, only_count ? NULL : tracer);
}

/* @lost is the number of records that the caller has just lost. */
static void log_overflows(struct dstrace_tracer *tracer, u64 lost)
{
	struct pebs_sampler *pebs = tracer->backend_data;

	lost += xchg(&pebs->missed, 0);
	if (xchg(&pebs->overrun, false))
		dstrace_log_gap(tracer, DSTRACE_GAP_OVERFLOW, 0);
	if (lost)
		dstrace_log_gap(tracer, DSTRACE_GAP_OVERFLOW, lost);
}

/* The NMI in progress has drained the tracer, and will restart it after perf's handler. */
static void read_if_interrupted(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->config.unit == DSTRACE_UNIT_PEBS && tracer->interrupted &&
	    !tracer->config.direct && dstrace_wants_to_run(tracer))
		log_overflows(tracer, read_records(tracer, false));
}

/*
 * Reads our records before perf empties the buffer. In an NMI that came while the CPU was locked
 * the sink cannot be called, so the records are only counted as lost.
 */
static void before_perf_drains(void)
{
	struct pebs_cpu *cpu = this_cpu_ptr(&pebs_cpu);
	struct dstrace_tracer *tracer = READ_ONCE(cpu->tracer);
	struct pebs_sampler *pebs = tracer ? tracer->backend_data : NULL;

	if (pebs && counter_here(pebs) && !dstrace_drain_here(DSTRACE_UNIT_PEBS))
		pebs->missed += read_records(tracer, true);
	/* The tracer may have left and been freed, so only its restart can claim the count. */
	else if (!pebs && READ_ONCE(cpu->awaits_restart) && dstrace_cpu_is_locked())
		cpu->dropped += take_records(&cpu->drained, NULL);
	else if (!pebs && READ_ONCE(cpu->awaits_restart) && in_nmi())
		dstrace_visit_residents(read_if_interrupted, NULL);
	WRITE_ONCE(cpu->progress.both,
		   ((union pebs_progress) { .emptied = cpu->progress.emptied + 1 }).both);
}

/*
 * How long the tracer has had no counter. On a hybrid CPU a task has an event for each kind of
 * core, and only the times of the one that is running are up to date.
 */
static u64 time_without_counter(const struct pebs_counters *counters)
{
	u64 enabled = 0, running = 0;
	unsigned int i;

	for (i = 0; i < counters->count; i++) {
		enabled = max_t(u64, enabled, READ_ONCE(counters->events[i]->total_time_enabled));
		running += READ_ONCE(counters->events[i]->total_time_running);
	}
	return enabled - running;
}

static void log_idle_counter(struct dstrace_tracer *tracer)
{
	struct pebs_sampler *pebs = tracer->backend_data;
	struct perf_event *here = counter_here(pebs), *event = here ?: pebs->counters.events[0];
	const struct task_struct *task = tracer->config.task;
	u64 waited = time_without_counter(&pebs->counters);
	bool throttled = READ_ONCE(event->hw.interrupts) == PERF_THROTTLED;
	/* perf takes an exiting task's counter, and then its event, before we hear of the exit. */
	bool gone = task && ((READ_ONCE(task->flags) & PF_EXITING) ||
			     READ_ONCE(event->state) != PERF_EVENT_STATE_INACTIVE);
	bool unscheduled = !here && !gone;
	bool had_to_wait = (s64)(waited - pebs->waited_ns) > LEAST_TURN_NS;

	if (!pebs->idle && (throttled || unscheduled || had_to_wait))
		dstrace_log_gap(tracer,
				throttled ? DSTRACE_GAP_THROTTLED : DSTRACE_GAP_MULTIPLEXED, 0);
	pebs->idle = throttled || unscheduled;
	if ((s64)(waited - pebs->waited_ns) > 0)
		pebs->waited_ns = waited;
}

/*
 * Installs @new as the PEBS fields, and returns the old ones. All counters are disabled meanwhile.
 * If a late NMI makes perf enable them, the maximum is 0, so no record is stored.
 */
static struct ds_fields swap_fields(struct ds_fields new)
{
	struct debug_store *ds = dstrace_ds_area();
	struct ds_fields old;
	u64 counting;

	rdmsrq(MSR_CORE_PERF_GLOBAL_CTRL, counting);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	old.maximum = dstrace_exchange(&ds->pebs_absolute_maximum, 0);
	old.base = dstrace_exchange(&ds->pebs_buffer_base, new.base);
	old.index = dstrace_exchange(&ds->pebs_index, new.index);
	old.threshold = dstrace_exchange(&ds->pebs_interrupt_threshold, new.threshold);
	WRITE_ONCE(ds->pebs_absolute_maximum, new.maximum);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, counting);
	return old;
}

static struct ds_fields direct_fields(const struct dstrace_direct *direct)
{
	size_t record_size = dstrace_abilities.pebs_record_size;
	u64 base = (unsigned long)direct->base;

	return (struct ds_fields) {
		.base		= base,
		.index		= base + direct->index,
		.maximum	= base + rounddown(direct->size, record_size),
		.threshold	= base + direct->size + record_size,
	};
}

static int pebs_start(struct dstrace_tracer *tracer)
{
	struct pebs_cpu *cpu = this_cpu_ptr(&pebs_cpu);
	struct pebs_sampler *pebs = tracer->backend_data;
	const struct task_struct *task = tracer->config.task;
	bool is_new = pebs->starts != READ_ONCE(tracer->starts);
	union pebs_progress old, new;
	unsigned long dropped;

	if (tracer->config.direct) {
		cpu->perfs = swap_fields(direct_fields(tracer->config.direct));
		return 0;
	}

	old.both = READ_ONCE(cpu->progress.both);
	new = (union pebs_progress) { .read = bytes_in_buffer(), .emptied = old.emptied };
	/* There can be less only if perf emptied the buffer while ftrace was turned off. */
	if (!is_new || !counter_here(pebs))
		new.read = new.read < old.read ? 0 : old.read;
	cmpxchg64_local(&cpu->progress.both, old.both, new.both);
	/* After a new start, a counter that is still missing must be logged again. */
	if (is_new) {
		pebs->starts = READ_ONCE(tracer->starts);
		pebs->idle = false;
		reload_if_stalled(pebs);
	}
	/* perf throttles in the interrupt that we are now leaving. */
	if (in_nmi() && counter_here(pebs))
		log_idle_counter(tracer);
	WRITE_ONCE(cpu->tracer, tracer);

	/* A task that is being switched in is not current yet, and was not the last to run here. */
	WRITE_ONCE(cpu->awaits_restart, false);
	dropped = xchg(&cpu->dropped, 0);
	if (dropped && !is_new && (!task || task == current))
		dstrace_log_gap(tracer, DSTRACE_GAP_OVERFLOW, dropped);
	return 0;
}

static void pebs_stop(struct dstrace_tracer *tracer)
{
	struct dstrace_direct *direct = tracer->config.direct;

	if (direct)
		direct->index = swap_fields(this_cpu_ptr(&pebs_cpu)->perfs).index -
				(unsigned long)direct->base;
}

static void await_restart(const struct dstrace_tracer *tracer)
{
	const struct perf_event *event = counter_here(tracer->backend_data);
	struct pebs_cpu *cpu = this_cpu_ptr(&pebs_cpu);

	if (!event || !tracer->config.kernel || tracer->config.direct)
		return;
	make_taker(tracer, event, &cpu->drained);
	/* An NMI reads both. */
	barrier();
	WRITE_ONCE(cpu->awaits_restart, true);
}

static bool pebs_drain(struct dstrace_tracer *tracer)
{
	struct pebs_sampler *pebs = tracer->backend_data;
	u64 lost;

	lost = tracer->config.direct ? 0 : read_records(tracer, false);
	await_restart(tracer);
	this_cpu_write(pebs_cpu.tracer, NULL);
	if (!tracer->config.direct && reload_if_stalled(pebs))
		WRITE_ONCE(pebs->overrun, true);
	log_overflows(tracer, lost);
	/*
	 * Between our switch hook and perf's switch of events the counter only seems to be missing.
	 * There the task is not current, or this is an NMI.
	 */
	if (!in_nmi() && (!tracer->config.task || tracer->config.task == current))
		log_idle_counter(tracer);

	/* The interrupt is perf's, which claims it. */
	return false;
}

static int pebs_prepare(struct dstrace_tracer *tracer, struct dstrace_refusal *why)
{
	struct pebs_sampler *pebs = kzalloc(sizeof(*pebs), GFP_KERNEL_ACCOUNT);
	u64 enabled, running;
	int err;

	if (!pebs)
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
	err = pebs_create_counters(&pebs->counters, &tracer->config, why);
	if (err) {
		kfree(pebs);
		return err;
	}
	/* The task may have run on an E-core between the creation of one event and the next. */
	if (pebs->counters.count > 1) {
		perf_event_read_value(pebs->counters.events[0], &enabled, &running);
		pebs->waited_ns = time_without_counter(&pebs->counters);
	}
	tracer->backend_data = pebs;
	return 0;
}

static void pebs_unprepare(struct dstrace_tracer *tracer)
{
	struct pebs_sampler *pebs = tracer->backend_data;

	pebs_release_counters(&pebs->counters);
	kfree(pebs);
}

/*
 * perf detaches the events of a CPU that goes offline, and never attaches them again. If no new
 * event can be made, the first drain logs that the tracer has no counter.
 */
static void replace_detached_counters(struct dstrace_tracer *tracer)
{
	struct pebs_sampler *pebs = tracer->backend_data;
	struct pebs_counters old = pebs->counters, new;

	if (READ_ONCE(old.events[0]->attach_state) & PERF_ATTACH_CONTEXT)
		return;
	pebs_adaptive_refresh(tracer->config.cpu);
	/*
	 * Create it before releasing the old one: then perf changes no static key, which would take
	 * the hotplug lock.
	 */
	if (pebs_create_counters(&new, &tracer->config, NULL))
		return;
	/* The tracer has not arrived yet, so no drain can see this. */
	*pebs = (struct pebs_sampler) { .counters = new };
	pebs_release_counters(&old);
}

/* A sleep clears the counter's registers, and perf writes them only as it schedules an event. */
static void reschedule_counter(struct dstrace_tracer *tracer)
{
	struct pebs_sampler *pebs = tracer->backend_data;

	perf_event_disable(pebs->counters.events[0]);
	perf_event_enable(pebs->counters.events[0]);
}

static void pebs_resume(struct dstrace_tracer *tracer, bool after_sleep)
{
	if (after_sleep)
		reschedule_counter(tracer);
	else
		replace_detached_counters(tracer);
}

static const char *pebs_detect(struct dstrace_backend *backend)
{
	backend->record_size = dstrace_abilities.pebs_record_size;
	backend->batch_size = PEBS_BUFFER_SIZE;
	return dstrace_abilities.no_pebs;
}

static const char *pebs_check_attach(const struct dstrace_ioc_attach *request)
{
	if (request->unit != DSTRACE_UNIT_PEBS &&
	    (request->event || request->sample_period || request->min_latency))
		return "event, sample_period and min_latency are for PEBS";
	return NULL;
}

static void pebs_get_info(struct dstrace_ioc_info *info)
{
	const struct dstrace_pebs_events *events = dstrace_abilities.generation->pebs_events;
	size_t i;

	info->pebs_format = dstrace_abilities.pebs_format;
	info->flags |= (dstrace_abilities.pebs_is_trap ? DSTRACE_INFO_PEBS_TRAP : 0) |
		       (events->loads_have_latency ? DSTRACE_INFO_PEBS_LATENCY : 0);
	for (i = 0; i < DSTRACE_NR_EVENTS; i++)
		info->pebs_events[i] = events->codes[i];
	/* Fixed counter 0 has the select 0, and a umask. */
	for (i = 0; i <= ARCH_PERFMON_EVENTSEL_EVENT; i++)
		if (dstrace_event_is_precise(dstrace_abilities.generation, BIT(8) | i))
			info->pebs_selects[i / 32] |= BIT(i % 32);
}

static struct dstrace_probe drain_probe = {
	.needed_for = "PEBS", .on_every_entry = before_perf_drains
};

static int pebs_claim(struct dstrace_refusal *why)
{
	unsigned int format = dstrace_abilities.pebs_format;
	int cpu, err = dstrace_ds_get(why);

	if (err)
		return err;
	err = pebs_find_pmus(why) ?: pebs_adaptive_get(why);
	if (err)
		goto put_area;
	for_each_possible_cpu(cpu)
		per_cpu(pebs_cpu, cpu) = (struct pebs_cpu) {};

	drain_probe.name = format == 0 ? "intel_pmu_drain_pebs_core" :
			   format < PEBS_FIRST_ADAPTIVE_FORMAT ? "intel_pmu_drain_pebs_nhm" :
								 "intel_pmu_drain_pebs_icl";
	err = dstrace_probes_attach(&drain_probe, 1, why);
	if (!err)
		return 0;

	pebs_adaptive_put();
put_area:
	dstrace_ds_put();
	return err == -ENOENT ? -EOPNOTSUPP : err;
}

static void pebs_free(void)
{
	dstrace_probes_detach(&drain_probe, 1);
	pebs_adaptive_put();
	dstrace_ds_put();
}

struct dstrace_backend dstrace_pebs_backend __ro_after_init = {
	DSTRACE_BACKEND("PEBS", &pebs_selftest, pebs_detect, pebs_check, pebs_claim, pebs_free,
			pebs_start, pebs_stop, pebs_drain),
	.prepare	= pebs_prepare,
	.unprepare	= pebs_unprepare,
	.check_attach	= pebs_check_attach,
	.get_info	= pebs_get_info,
	.resume		= pebs_resume,
};

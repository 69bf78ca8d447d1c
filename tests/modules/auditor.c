// SPDX-License-Identifier: GPL-2.0
/*
 * Checks the accounts ("books") of every tracer of /dev/dstrace, whatever becomes of its reader:
 * what its data ring took, and what its log reported lost, must add up to what the virtual CPU says
 * that it produced between each start and the drain after it. Books that do not balance give a
 * kernel warning. The parameter "totals" has the sums.
 *
 * It watches the unchanged module through ftrace, because a kprobe is skipped inside another's
 * handler. Load it before any tracer or perf event exists.
 */
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include "core/base/compat.h"
#include "core/device/rings.h"
#include "core/percpu/tracer.h"
#include "pebs/counter.h"
#include "tools/vm/stats-leaf.h"

#define NR_AUDITED_UNITS	(DSTRACE_UNIT_PEBS + 1)

/* In records, or bytes of PT. */
struct books {
	u64 produced;
	u64 dropped;		/* by BTS, whose buffer was full */
	u64 mistaken;		/* another PEBS counter's records, which name ours too */
	u64 overruns;		/* overflow gaps with no count */
	u64 lost;
	unsigned long gaps;	/* a bit for each reason */
	unsigned long uncounted;
};

/* The virtual CPU's counts, when they were last entered in the books. */
struct meters {
	u64 bts_records;
	u64 bts_dropped;
	u64 pt_bytes;
	struct dstrace_tracer *sampler;	/* that is running */
	struct dstrace_tracer *starting;
	struct dstrace_tracer *drained;	/* the last, which may have been freed */
	struct {
		const struct perf_event *owner;
		u64 samples;
		u64 user_samples;
		u64 mistaken;
	} counters[STATS_NR_COUNTERS];
};

static struct {
	atomic64_t traces;
	atomic64_t exact;
	atomic64_t with_gaps;
	atomic64_t kept;
	atomic64_t lost;
} totals[NR_AUDITED_UNITS];

static DEFINE_PER_CPU(struct meters, meters);
static const struct dstrace_sink_ops *rings_ops;

/* Returns how much the count has grown. */
static u64 read_meter(u64 *meter, u32 subleaf)
{
	u32 low, ebx, ecx, high;
	u64 count;

	cpuid_count(STATS_CPUID_LEAF, subleaf, &low, &ebx, &ecx, &high);
	count = (u64)high << 32 | low;
	return count - xchg(meter, count);
}

static struct dstrace_rings *rings_of(struct dstrace_tracer *tracer)
{
	return container_of(tracer->sink, struct dstrace_rings, sink);
}

/* The end of the control page is zeroed, unused, and lives as long as the rings. */
static struct books *books_in(struct dstrace_rings *rings)
{
	return (struct books *)((void *)rings->control + PAGE_SIZE) - 1;
}

static bool has_books(const struct dstrace_tracer *tracer)
{
	return tracer->sink->ops == READ_ONCE(rings_ops);
}

static void on_rings_log(void *argument, void *record)
{
	const struct dstrace_log_reason *gap = record;
	struct dstrace_sink *sink = argument;

	WRITE_ONCE(rings_ops, sink->ops);
	/* Counted here, since a log that is full merges them. */
	if (gap->header.type == DSTRACE_LOG_GAP && gap->reason == DSTRACE_GAP_OVERFLOW &&
	    !gap->value)
		books_in(container_of(sink, struct dstrace_rings, sink))->overruns++;
}

static void read_bts_and_pt(struct dstrace_tracer *tracer, struct books *books)
{
	struct meters *here = this_cpu_ptr(&meters);

	if (tracer->config.unit == DSTRACE_UNIT_PT) {
		books->produced += read_meter(&here->pt_bytes, STATS_OF_THIS_CPU + STAT_PT_BYTES);
		return;
	}
	books->produced += read_meter(&here->bts_records, STATS_OF_THIS_CPU + STAT_BTS_RECORDS);
	books->dropped += read_meter(&here->bts_dropped, STATS_OF_THIS_CPU + STAT_BTS_DROPPED);
}

static void on_start(void *tracer, void *unused)
{
	struct books others = {};

	read_bts_and_pt(tracer, &others);
}

static void on_drain(void *tracer, void *unused)
{
	if (has_books(tracer))
		read_bts_and_pt(tracer, books_in(rings_of(tracer)));
}

static const struct perf_event *event_of(const struct dstrace_tracer *tracer)
{
	const struct pebs_sampler *sampler = tracer->backend_data;

	return sampler->counters.events[0];
}

/* Before the counter changes hands, or its tracer starts or stops. */
static void read_counter_of(const struct perf_event *event)
{
	struct meters *here = this_cpu_ptr(&meters);
	struct dstrace_tracer *tracer = here->sampler;
	int counter = READ_ONCE(event->hw.idx);
	u64 all, user, mistaken;
	struct books *books;

	if (counter < 0)
		return;
	all = read_meter(&here->counters[counter].samples, STATS_SAMPLES + counter);
	user = read_meter(&here->counters[counter].user_samples, STATS_USER_SAMPLES + counter);
	mistaken = read_meter(&here->counters[counter].mistaken, STATS_MISTAKEN + counter);
	if (!tracer || !has_books(tracer) || here->counters[counter].owner != event_of(tracer))
		return;
	books = books_in(rings_of(tracer));
	books->produced += tracer->config.kernel ? all : user;
	books->mistaken += mistaken;
}

static void begin_sampling(struct dstrace_tracer *tracer)
{
	read_counter_of(event_of(tracer));
	this_cpu_write(meters.sampler, tracer);
}

/* Whether it has been neither stopped nor switched out since its drain. */
static bool goes_on(const struct dstrace_tracer *tracer)
{
	const struct pebs_sampler *sampler = tracer->backend_data;

	return tracer == this_cpu_read(meters.drained) && sampler->starts == tracer->starts &&
	       (!tracer->config.task || tracer->config.task == current);
}

/*
 * What a counter of the kernel's events samples between a drain and the restart is part of the
 * trace. A new trace begins somewhere inside pebs_start(), so its books open at the unlock that
 * follows.
 */
static void on_pebs_start(void *argument, void *unused)
{
	struct dstrace_tracer *tracer = argument;

	if (!tracer->config.kernel)
		begin_sampling(tracer);
	else if (goes_on(tracer))
		this_cpu_write(meters.sampler, tracer);
	else
		this_cpu_write(meters.starting, tracer);
}

static void on_unlock(void *unused, void *also_unused)
{
	struct dstrace_tracer *tracer = this_cpu_xchg(meters.starting, NULL);

	if (tracer)
		begin_sampling(tracer);
}

static void on_pebs_drain(void *tracer, void *unused)
{
	read_counter_of(event_of(tracer));
	this_cpu_write(meters.sampler, NULL);
	this_cpu_write(meters.starting, NULL);
	this_cpu_write(meters.drained, tracer);
}

static void on_counter_taken(void *argument, void *unused)
{
	const struct perf_event *event = argument;

	read_counter_of(event);
	this_cpu_write(meters.counters[event->hw.idx].owner, event);
}

static void on_counter_left(void *argument, void *unused)
{
	const struct perf_event *event = argument;

	read_counter_of(event);
	this_cpu_write(meters.counters[event->hw.idx].owner, NULL);
}

static void enter_gap(struct books *books, enum dstrace_gap_reason reason, u64 lost)
{
	if (reason == DSTRACE_GAP_LOG_FULL || reason == DSTRACE_GAP_SWITCHES)
		return;
	books->lost += lost;
	books->gaps |= BIT(reason);
	books->uncounted |= lost ? 0 : BIT(reason);
}

static void on_ring_write(void *argument, void *record)
{
	const struct dstrace_log_reason *gap = record;
	struct dstrace_ring *ring = argument;
	struct dstrace_rings *rings;

	if (ring->record_size != DSTRACE_LOG_RECORDS || gap->header.type != DSTRACE_LOG_GAP)
		return;
	rings = container_of(ring, struct dstrace_rings, log);
	/* In a full log, a gap with no count takes in those that had one. */
	enter_gap(books_in(rings), gap->reason,
		  test_bit(gap->reason, &rings->uncounted) ? rings->lost[gap->reason] : gap->value);
}

static bool is_balanced(const struct dstrace_config *config, const struct books *books, u64 kept)
{
	/* The sample that finds the PEBS buffer full is dropped, and is the last until a reload. */
	u64 uncounted = config->unit == DSTRACE_UNIT_PEBS ? books->overruns : 0;
	u64 accounted = kept + books->lost, owed = books->produced + books->mistaken;

	/* BTS runs on past a stop range, and the drain makes the cut. */
	if (config->unit == DSTRACE_UNIT_BTS && (books->gaps & BIT(DSTRACE_GAP_STOPPED)))
		return accounted <= books->produced;
	if ((books->dropped || uncounted) && !(books->gaps & BIT(DSTRACE_GAP_OVERFLOW)))
		return false;
	/* A counter of the kernel's events samples the first start and the last drain too. */
	if (config->unit == DSTRACE_UNIT_PEBS && config->kernel)
		return accounted + uncounted >= books->produced;
	/* Nobody can tell whose a mistaken record is, so it is reported as lost, and never kept. */
	return kept <= books->produced && accounted <= owed && owed <= accounted + uncounted;
}

static void on_tracer_freed(void *argument, void *unused)
{
	struct dstrace_tracer *tracer = argument;
	struct dstrace_rings *rings = rings_of(tracer);
	const struct dstrace_config *config = &tracer->config;
	struct books books;
	unsigned int reason;
	u64 kept;

	if (!tracer->ended || !has_books(tracer))
		return;
	books = *books_in(rings);
	kept = rings->data.head / rings->data.record_size;

	/* The log keeps room for these, unless its reader has spoilt the tail. */
	for_each_set_bit(reason, &rings->unlogged, DSTRACE_NR_GAP_REASONS)
		enter_gap(&books, reason, rings->lost[reason]);

	WARN(!is_balanced(config, &books, kept),
	     "auditor: %s of a %s%s kept %llu and reported %llu lost (gaps %#lx, uncounted %#lx, %llu overruns), of %llu produced, %llu dropped and %llu mistaken\n",
	     tracer->backend->name, config->task ? "task" : "CPU",
	     config->kernel ? " and the kernel" : "", kept, books.lost, books.gaps, books.uncounted,
	     books.overruns, books.produced, books.dropped, books.mistaken);

	atomic64_inc(&totals[config->unit].traces);
	atomic64_add(kept + books.lost == books.produced, &totals[config->unit].exact);
	atomic64_add(!!books.gaps, &totals[config->unit].with_gaps);
	atomic64_add(kept, &totals[config->unit].kept);
	atomic64_add(books.lost, &totals[config->unit].lost);
}

static struct watch {
	const char *function;
	void (*before)(void *first_argument, void *second_argument);
	struct ftrace_ops ops;
} watches[] = {
	{ "rings_log",			on_rings_log },
	{ "dstrace_ring_write",		on_ring_write },
	{ "bts_start",			on_start },
	{ "bts_drain",			on_drain },
	{ "pt_start",			on_start },
	{ "pt_drain",			on_drain },
	{ "pebs_start",			on_pebs_start },
	{ "dstrace_cpu_unlock",		on_unlock },
	{ "pebs_drain",			on_pebs_drain },
	{ "intel_pmu_pebs_enable",	on_counter_taken },
	{ "intel_pmu_pebs_disable",	on_counter_left },
	{ "dstrace_resident_destroy",	on_tracer_freed },
};

static void on_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *ftrace_regs)
{
	struct pt_regs *regs = ftrace_get_regs(ftrace_regs);

	container_of(ops, struct watch, ops)->before((void *)regs_get_kernel_argument(regs, 0),
						     (void *)regs_get_kernel_argument(regs, 1));
}

static void unwatch(size_t count)
{
	while (count--) {
		unregister_ftrace_function(&watches[count].ops);
		ftrace_free_filter(&watches[count].ops);
	}
}

static int __init auditor_init(void)
{
	size_t i;
	int err;

	for (i = 0; i < ARRAY_SIZE(watches); i++) {
		struct watch *watch = &watches[i];
		char name[KSYM_NAME_LEN];

		watch->ops.func = on_call;
		watch->ops.flags = FTRACE_OPS_FL_SAVE_REGS;
		/* The filter's parser wants a string that it may change. */
		strscpy(name, watch->function, sizeof(name));
		err = ftrace_set_filter(&watch->ops, name, strlen(name), 0) ?:
		      register_ftrace_function(&watch->ops);
		if (err) {
			pr_err("auditor: cannot watch %s (error %d)\n", watch->function, err);
			ftrace_free_filter(&watch->ops);
			unwatch(i);
			return err;
		}
	}
	return 0;
}
module_init(auditor_init);

static void __exit auditor_exit(void)
{
	unwatch(ARRAY_SIZE(watches));
}
module_exit(auditor_exit);

static int show_totals(char *text, const struct kernel_param *parameter)
{
	static const char *const names[NR_AUDITED_UNITS] = { "none", "bts", "pt", "pebs" };
	int unit, length = 0;

	for (unit = DSTRACE_UNIT_BTS; unit < NR_AUDITED_UNITS; unit++)
		length += sprintf(text + length,
				  "%s traces %lld exact %lld with gaps %lld kept %lld lost %lld\n",
				  names[unit], atomic64_read(&totals[unit].traces),
				  atomic64_read(&totals[unit].exact),
				  atomic64_read(&totals[unit].with_gaps),
				  atomic64_read(&totals[unit].kept),
				  atomic64_read(&totals[unit].lost));
	return length;
}

static const struct kernel_param_ops totals_ops = { .get = show_totals };
module_param_cb(totals, &totals_ops, NULL, 0444);

MODULE_DESCRIPTION("Checks what each dstrace tracer kept and lost against the virtual CPU");
MODULE_LICENSE("GPL");

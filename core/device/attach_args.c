// SPDX-License-Identifier: GPL-2.0
/* Checks the request of DSTRACE_IOC_ATTACH, and turns it into a struct dstrace_attach_args. */
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>

#include "core/base/address.h"
#include "core/device/attach_args.h"
#include "core/device/code_queue.h"
#include "core/device/file_queue.h"
#include "core/device/follow.h"
#include "core/device/moments.h"
#include "core/device/session.h"
#include "core/hooks/ranges.h"

#define TASK_FLAGS	(DSTRACE_F_START_ON_EXEC | DSTRACE_F_LOSSLESS | DSTRACE_F_FOLLOW | \
			 DSTRACE_F_WHILE_PTRACED | DSTRACE_F_MOMENTS)
#define CODE_FLAGS	(DSTRACE_F_SAVE_CODE | DSTRACE_F_KERNEL_CODE)
#define KNOWN_FLAGS	(TASK_FLAGS | DSTRACE_F_USER | DSTRACE_F_KERNEL | DSTRACE_F_SWITCHES | \
			 DSTRACE_F_OVERWRITE_DATA | DSTRACE_F_OVERWRITE_LOG | DSTRACE_F_START | \
			 CODE_FLAGS | DSTRACE_F_DATA_MAPS | DSTRACE_F_FILES)

static int check_ring_size(const char *field, u32 size, struct dstrace_refusal *why)
{
	if (size >= DSTRACE_MIN_RING_SIZE && size <= DSTRACE_MAX_RING_SIZE && PAGE_ALIGNED(size))
		return 0;
	return dstrace_refuse(why, -EINVAL,
			      "%s is %u; it must be a multiple of 4 KiB, from 8 KiB to 1 GiB",
			      field, size);
}

static const char *find_contradiction(const struct dstrace_ioc_attach *request)
{
	const struct dstrace_backend *backend = dstrace_backend_of(request->unit);
	u32 flags = request->flags;

	if (!backend)
		return "this module does not know that unit";
	if (flags & ~KNOWN_FLAGS)
		return "this module does not know one of the flags";
	if (!backend->no_hardware && !(flags & (DSTRACE_F_USER | DSTRACE_F_KERNEL)))
		return "ask for user branches, kernel ones or both";
	if ((flags & DSTRACE_F_KERNEL_CODE) && !(flags & DSTRACE_F_KERNEL))
		return "KERNEL_CODE needs a trace of the kernel";
	if (!(request->tid >= 0 && request->cpu == -1) &&
	    !(request->tid == -1 && request->cpu >= 0))
		return "name either a tid or a cpu, and set the other to -1";
	if (request->tid < 0 && (flags & DSTRACE_F_MOMENTS))
		return "MOMENTS needs a task: a CPU runs some that the caller may not ptrace";
	if ((flags & DSTRACE_F_MOMENTS) && (flags & DSTRACE_F_OVERWRITE_LOG))
		return "one stack could overwrite the whole log, so MOMENTS excludes OVERWRITE_LOG";
	if (request->tid < 0 && ((flags & TASK_FLAGS) || request->signal))
		return "a CPU cannot be paused, followed, signalled or started on exec";
	if ((flags & DSTRACE_F_FOLLOW) && (flags & DSTRACE_F_WHILE_PTRACED))
		return "new tasks are not ptraced, so FOLLOW excludes WHILE_PTRACED";
	if (!valid_signal(request->signal))
		return "there is no such signal";
	if (request->signal &&
	    (flags & (DSTRACE_F_FOLLOW | DSTRACE_F_LOSSLESS | DSTRACE_F_OVERWRITE_DATA)))
		return "a signal excludes FOLLOW, LOSSLESS and OVERWRITE_DATA";
	if (request->watermark > request->data_size || request->min_data_size > request->data_size)
		return "watermark and min_data_size cannot exceed data_size";
	if (request->period_us && request->period_us < DSTRACE_MIN_PERIOD_US)
		return "the drain period must be at least 1 ms, or 0 for none";
	return NULL;
}

static const char *ask_backend(const struct dstrace_ioc_attach *request, u32 unit)
{
	const struct dstrace_backend *backend = dstrace_backend_of(unit);

	return backend->check_attach ? backend->check_attach(request) : NULL;
}

/* A setting that belongs to another backend is reported before a bad value of the chosen one's. */
static const char *find_bad_setting(const struct dstrace_ioc_attach *request)
{
	const char *fault = NULL;
	unsigned int unit;

	for (unit = 0; unit < dstrace_nr_backends && !fault; unit++)
		if (unit != request->unit)
			fault = ask_backend(request, unit);
	return fault ?: ask_backend(request, request->unit);
}

static const char *find_bad_range_count(const struct dstrace_ioc_attach *request)
{
	if (request->range_count > DSTRACE_MAX_RANGES)
		return "there can be at most 4 address ranges";
	if (memchr_inv(request->ranges + request->range_count, 0,
		       (DSTRACE_MAX_RANGES - request->range_count) * sizeof(*request->ranges)))
		return "the ranges beyond range_count must be 0";
	return NULL;
}

static int take_range(const struct dstrace_ioc_attach *request, unsigned int index,
		      struct dstrace_range *range, struct dstrace_refusal *why)
{
	const struct dstrace_ioc_range *given = &request->ranges[index];
	u64 last = given->start + given->size - 1;

	*range = (struct dstrace_range) {
		.start		= given->start,
		.size		= given->size,
		.stop		= given->flags & DSTRACE_RANGE_STOP,
		.in_file	= given->flags & DSTRACE_RANGE_IN_FILE,
	};
	if (given->flags & ~(DSTRACE_RANGE_STOP | DSTRACE_RANGE_IN_FILE))
		return dstrace_refuse(why, -EINVAL, "a range has an unknown flag");
	if (given->fd && !range->in_file)
		return dstrace_refuse(why, -EINVAL, "only a range in a file has an fd");
	if (!given->size || last < given->start || !dstrace_is_address(given->start) ||
	    !dstrace_is_address(last) || (!given->start && !range->in_file))
		return dstrace_refuse(why, -EINVAL,
				      "%#llx-%#llx is no range of addresses: it must be canonical, above 0 and not empty",
				      given->start, given->start + given->size);
	/* Otherwise a user could find the kernel's code by trying where the trace stops. */
	if (last >= TASK_SIZE_MAX && (range->in_file || !(request->flags & DSTRACE_F_KERNEL)))
		return dstrace_refuse(why, -EINVAL, "a range in the kernel needs a kernel trace");
	if (!range->in_file)
		return 0;

	if (request->tid < 0)
		return dstrace_refuse(why, -EINVAL,
				      "a range in a file has no one address in the trace of a CPU");
	return dstrace_range_set_file(range, given->fd, why);
}

static int check_form(const struct dstrace_ioc_attach *request, struct dstrace_refusal *why)
{
	const char *contradiction = find_contradiction(request) ?: find_bad_setting(request) ?:
				    find_bad_range_count(request);

	if (contradiction)
		return dstrace_refuse(why, -EINVAL, "%s", contradiction);
	return check_ring_size("data_size", request->data_size, why) ?:
	       check_ring_size("log_size", request->log_size, why) ?:
	       check_ring_size("min_data_size", request->min_data_size ?: request->data_size, why);
}

/* A task cannot be paused or signalled within a batch, so its ring must have room for two. */
static u32 data_size_for(const struct dstrace_ioc_attach *request, u32 asked)
{
	size_t batch = dstrace_backend_of(request->unit)->least_batch;

	if (request->signal)
		return max_t(u32, asked, PAGE_ALIGN(request->watermark + 2 * batch));
	if (!(request->flags & DSTRACE_F_LOSSLESS) || (request->flags & DSTRACE_F_OVERWRITE_DATA))
		return asked;
	return max_t(u32, asked, PAGE_ALIGN(2 * batch));
}

static void queue_file(struct dstrace_sink *sink, struct file *file)
{
	struct dstrace_session *session = dstrace_config_of(sink->tracer)->owner;

	dstrace_file_queue_add(session->files, file);
}

/*
 * A debugger could have its task open the same files. Those of every task on a CPU need what
 * /proc/PID/map_files needs.
 */
static bool gets_files(const struct dstrace_ioc_attach *request)
{
	return (request->flags & DSTRACE_F_FILES) && (request->tid >= 0 || capable(CAP_SYS_ADMIN));
}

static bool may_read_kcore(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_RAWIO) &&
	       !security_locked_down(LOCKDOWN_KCORE);
}

static void fill_args(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
		      struct dstrace_attach_args *args)
{
	u32 flags = request->flags;

	*args = (struct dstrace_attach_args) {
		.config = {
			.unit		= request->unit,
			.cpu		= request->cpu,
			.user		= flags & DSTRACE_F_USER,
			.kernel		= flags & DSTRACE_F_KERNEL,
			.switches	= flags & DSTRACE_F_SWITCHES,
			.mappings	= true,
			.data_maps	= flags & DSTRACE_F_DATA_MAPS,
			.pauses		= flags & DSTRACE_F_LOSSLESS,
			.start_on_exec	= flags & DSTRACE_F_START_ON_EXEC,
			.period_ns	= (u64)request->period_us * NSEC_PER_USEC,
			.pid_ns		= session->pid_ns,
			.ptracer	= flags & DSTRACE_F_WHILE_PTRACED ?
					  task_tgid(current) : NULL,
			.range_count	= request->range_count,
			.pt_options	= request->pt_options,
			.event		= request->event,
			.sample_period	= request->sample_period,
			.min_latency	= request->min_latency,
			.owner		= session,
			.forked		= flags & DSTRACE_F_FOLLOW ? dstrace_follow : NULL,
			.code		= flags & CODE_FLAGS ? dstrace_queue_code : NULL,
			.user_code	= flags & DSTRACE_F_SAVE_CODE,
			.user_bytes	= request->tid >= 0 ||
					  ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE),
			.kernel_code	= flags & DSTRACE_F_KERNEL_CODE,
			.kernel_bytes	= (flags & CODE_FLAGS) == CODE_FLAGS && may_read_kcore(),
			.mapped		= gets_files(request) ? queue_file : NULL,
			.moments	= flags & DSTRACE_F_MOMENTS ? &dstrace_moment_ops : NULL,
		},
		.spec = {
			.backend	= dstrace_backend_of(request->unit),
			.chunk_order	= request->chunk_order,
			.data_size	= data_size_for(request, request->data_size),
			.log_size	= request->log_size,
			.watermark	= request->watermark,
			.overwrite_data	= flags & DSTRACE_F_OVERWRITE_DATA,
			.overwrite_log	= flags & DSTRACE_F_OVERWRITE_LOG,
			.signal		= request->signal,
			.sees_undumpable = ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE),
		},
		.min_data_size	= data_size_for(request,
						request->min_data_size ?: request->data_size),
	};
	dstrace_quota_of_current(&args->spec.quota);
}

/* Leaves out config.task and config.only_mm, which dstrace_attach() looks up and checks. */
int dstrace_parse_attach(struct dstrace_session *session, const struct dstrace_ioc_attach *request,
			 struct dstrace_attach_args *args, struct dstrace_refusal *why)
{
	int err = check_form(request, why);
	unsigned int i;

	if (err)
		return err;
	fill_args(session, request, args);
	for (i = 0; i < request->range_count && !err; i++)
		err = take_range(request, i, &args->config.ranges[i], why);
	return err;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <asm/perf_regs.h>
#include <cpuid.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/generation.h"
#include "decode/pebs.h"
#include "follower/clock.h"
#include "follower/pmu.h"

#define PMUS "/sys/bus/event_source/devices"

#define LEAF_TSC_RATIO 0x15
#define CALIBRATION_US 10000

/* Select, umask, edge, invert and cmask. */
#define EVENT_FIELDS	  0xff84ffffULL
#define GENERAL_REGISTERS 0xff03ffULL
#define FIRST_XMM	  (3ULL << PERF_REG_X86_XMM0)
/* perf's default, and the least that the hardware takes. */
#define LEAST_LATENCY 3
#define TRIAL_PERIOD  100003

static const struct driver {
	const char *pmus[MAX_PMUS + 1];
	int most_paranoid;
	const char *absent;
} drivers[] = {
	/* Its records of a return from the kernel show where that was. */
	[DSTRACE_UNIT_BTS] = { { "intel_bts" },
			       1,
			       "the kernel offers no intel_bts, as it never does under "
			       "page-table isolation" },
	[DSTRACE_UNIT_PT] = { { "intel_pt" }, 2, "the kernel offers no intel_pt" },
	[DSTRACE_UNIT_PEBS] = { { "cpu", "cpu_core", "cpu_atom", "cpu_lowpower" },
				2,
				"the kernel offers no precise events" },
};

static long read_number(const char *path, int base)
{
	FILE *file = fopen(path, "re");
	char text[32];
	long value = file && fgets(text, sizeof(text), file) ? strtol(text, NULL, base) : -1;

	if (file)
		fclose(file);
	return value;
}

long read_sysctl(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	return read_number(path, 10);
}

static long read_pmu(const char *pmu, const char *name, int base)
{
	char path[128];

	snprintf(path, sizeof(path), PMUS "/%s/%s", pmu, name);
	return read_number(path, base);
}

static void identify_cpu(struct dstrace_abilities *cpu)
{
	struct dstrace_cpu_id id = {};
	unsigned int unused;

	__get_cpuid(1, &id.leaf_1_eax, &unused, &unused, &unused);
	dstrace_identify(&id, cpu);
}

/* NULL on a CPU that has no PEBS to use. */
static const struct dstrace_generation *pebs_generation(void)
{
	const struct dstrace_generation *generation;
	struct dstrace_abilities cpu;

	identify_cpu(&cpu);
	generation = dstrace_find_generation(cpu.family, cpu.model);
	return generation->pebs_events ? generation : NULL;
}

struct perf_event_attr pmu_software_attr(enum perf_sw_ids event)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = event,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.sample_id_all = 1,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int pmu_open(struct perf_event_attr *attr, pid_t tid)
{
	int fd = syscall(SYS_perf_event_open, attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static int ask_for_samples(const struct dstrace_ioc_attach *request, struct perf_event_attr *attr,
			   char *why)
{
	const struct dstrace_pebs_events *events = pebs_generation()->pebs_events;
	bool timed =
		events->loads_have_latency && request->event == events->codes[DSTRACE_EVENT_LOADS];

	if (request->event & ~EVENT_FIELDS)
		return refuse(
			why, -EINVAL,
			"r%llx is no event: it can have a select, a umask, edge, invert and cmask",
			request->event);
	if (request->sample_period < DSTRACE_MIN_SAMPLE_PERIOD ||
	    request->sample_period > DSTRACE_MAX_SAMPLE_PERIOD)
		return refuse(why, -EINVAL,
			      "a period of %llu is not possible; choose one from %d to %d",
			      request->sample_period, DSTRACE_MIN_SAMPLE_PERIOD,
			      DSTRACE_MAX_SAMPLE_PERIOD);
	if (request->min_latency && !timed)
		return refuse(why, -EOPNOTSUPP,
			      "a least latency needs the loads event, on a CPU that times loads");
	if (request->range_count)
		return refuse(why, -EOPNOTSUPP, "PEBS has no address ranges");

	attr->config = request->event;
	attr->config1 = timed ? MAX(request->min_latency, LEAST_LATENCY) : 0;
	attr->sample_period = request->sample_period;
	attr->sample_type = DRIVER_SAMPLE_FIELDS;
	attr->sample_regs_intr = GENERAL_REGISTERS;
	attr->exclude_guest = 1;
	return 0;
}

static int explain(const struct dstrace_ioc_attach *request, int code, char *why)
{
	long paranoid = read_sysctl("perf_event_paranoid");
	int most = drivers[request->unit].most_paranoid;

	if ((code == -EACCES || code == -EPERM) && paranoid > most)
		return refuse(why, code,
			      "kernel.perf_event_paranoid is %ld, and %d would do: "
			      "'sudo sysctl kernel.perf_event_paranoid=%d'",
			      paranoid, most, most);
	if (code == -EACCES || code == -EPERM)
		return refuse(why, code,
			      "perf_event_open() is denied, as by a container's seccomp filter or "
			      "for a privileged task");
	if (code == -EBUSY)
		return refuse(why, code,
			      "perf has the hardware, or uses PT, BTS or LBR, which exclude each "
			      "other; end that first");
	if (code == -EMFILE)
		return refuse(why, code,
			      "each thread takes up to 6 descriptors; raise 'ulimit -Hn'");
	if (code == -EINVAL && request->unit == DSTRACE_UNIT_PT)
		return refuse(
			why, -EOPNOTSUPP,
			"this CPU's PT lacks one of these settings; its abilities are in " PMUS
			"/intel_pt/caps");
	if (code == -EINVAL && request->unit == DSTRACE_UNIT_PEBS)
		return refuse(
			why, code,
			"this CPU cannot sample r%04llx precisely with a period of %llu; some "
			"events need at least 128",
			request->event, request->sample_period);
	if (code == -ENOENT || code == -EOPNOTSUPP)
		return refuse(why, -EOPNOTSUPP, "%s", drivers[request->unit].absent);
	return refuse(why, code, "perf_event_open() failed: %s", strerror(-code));
}

int pmu_open_hardware(const struct dstrace_ioc_attach *request, pid_t tid, size_t aux_size,
		      int fds[MAX_PMUS], char why[DSTRACE_TEXT_SIZE])
{
	const struct driver *driver = &drivers[request->unit];
	struct perf_event_attr attr = pmu_software_attr(0);
	bool precise = request->unit == DSTRACE_UNIT_PEBS;
	int count = 0, fd = precise ? ask_for_samples(request, &attr, why) : 0;

	if (fd)
		return fd;
	/* Such an event stays off once it has lost the hardware, so a gap has a known place. */
	attr.pinned = 1;
	attr.aux_watermark = aux_size / 4;
	if (!precise)
		attr.config = request->pt_options;

	for (size_t i = 0; i < ARRAY_SIZE(driver->pmus) && driver->pmus[i] && fd >= 0; i++) {
		long type = read_pmu(driver->pmus[i], "type", 10);
		long precision = precise ? read_pmu(driver->pmus[i], "caps/max_precise", 10) : 0;

		if (type < 0 || (precise && precision < 1) || count == MAX_PMUS)
			continue;
		attr.type = type;
		/* The second level gives the instruction itself, and not the next. */
		attr.precise_ip = MIN(precision, 2);
		fd = pmu_open(&attr, tid);
		if (fd >= 0)
			fds[count++] = fd;
		/* So perf says that all cores of this kind are offline. */
		if (fd == -ENOMEM && count)
			fd = 0;
	}
	if (fd >= 0 && count)
		return count;
	while (count)
		close(fds[--count]);
	return explain(request, fd < 0 ? fd : -ENOENT, why);
}

static void describe_pt(struct dstrace_ioc_info *info)
{
	struct clock_reading first = clock_read(), last;
	unsigned int unused;

	for (int cap = 0; cap < DSTRACE_NR_PT_CAPS; cap++) {
		struct dstrace_pt_cap_field field = dstrace_pt_cap_field(cap);
		char name[64];
		long value;

		snprintf(name, sizeof(name), "caps/%s", field.name);
		value = read_pmu("intel_pt", name, 16);
		info->pt_caps.words[field.word] |= MAX(value, 0) << __builtin_ctz(field.mask);
	}
	__get_cpuid(LEAF_TSC_RATIO, &info->tsc_denominator, &info->tsc_numerator, &unused, &unused);
	info->nonturbo_ratio = MAX(read_pmu("intel_pt", "max_nonturbo_ratio", 10), 0);

	/* The kernel tells its rate for the TSC only where that is its scheduler's clock. */
	usleep(CALIBRATION_US);
	last = clock_read();
	info->tsc_khz = (last.tsc - first.tsc) * 1000000 / (last.time - first.time);
	info->tsc = last.tsc;
	info->time = last.time;
}

/* perf would give the registers of the interrupt as the record's. It has XMM only with BASELINE. */
static bool has_baseline(void)
{
	struct perf_event_attr attr = pmu_software_attr(0);
	int fd;

	attr.type = PERF_TYPE_RAW;
	attr.config = pebs_generation()->pebs_events->codes[DSTRACE_EVENT_INSTRUCTIONS];
	attr.sample_period = TRIAL_PERIOD;
	attr.precise_ip = 1;
	attr.sample_type |= PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = FIRST_XMM;
	fd = pmu_open(&attr, 0);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static void describe_pebs(const struct dstrace_generation *generation,
			  struct dstrace_ioc_info *info)
{
	const struct dstrace_pebs_events *events = generation->pebs_events;

	info->pebs_format = PEBS_FORMAT_DECODED;
	info->flags = events->loads_have_latency ? DSTRACE_INFO_PEBS_LATENCY : 0;
	for (size_t i = 0; i < DSTRACE_NR_EVENTS; i++)
		info->pebs_events[i] = events->codes[i];
	for (unsigned int select = 0; select < 256; select++) {
		if (dstrace_event_is_precise(generation, select))
			info->pebs_selects[select / 32] |= 1U << select % 32;
	}
}

static int try_unit(const struct dstrace_generation *generation, struct dstrace_ioc_info *info)
{
	struct dstrace_ioc_attach request = { .unit = info->unit, .sample_period = TRIAL_PERIOD };
	bool precise = info->unit == DSTRACE_UNIT_PEBS;
	long scope = read_sysctl("yama/ptrace_scope");
	int fds[MAX_PMUS], count;

	if (precise && !generation)
		return explain(&request, -ENOENT, info->reason);
	if (precise)
		request.event = generation->pebs_events->codes[DSTRACE_EVENT_INSTRUCTIONS];
	count = pmu_open_hardware(&request, 0, 0, fds, info->reason);
	for (int i = 0; i < count; i++)
		close(fds[i]);
	if (precise && (count > 0 || count == -EINVAL) &&
	    generation->pebs_events->all_are_precise && !has_baseline())
		return refuse(
			info->reason, -EOPNOTSUPP,
			"its PEBS lacks BASELINE, as in a KVM guest, so records have no registers");
	if (count < 0)
		return count;
	if (scope > (geteuid() ? 1 : 2))
		return refuse(
			info->reason, -EPERM,
			"following tasks needs ptrace, but kernel.yama.ptrace_scope is %ld; 1 would do",
			scope);
	return 0;
}

int pmu_describe(enum dstrace_unit unit, struct dstrace_ioc_info *info)
{
	static const size_t record_sizes[] = {
		[DSTRACE_UNIT_BTS] = sizeof(struct dstrace_bts_record),
		[DSTRACE_UNIT_PT] = 1,
		[DSTRACE_UNIT_PEBS] = sizeof(struct dstrace_sample),
	};
	const struct dstrace_generation *generation = pebs_generation();
	struct dstrace_abilities cpu;
	int result;

	identify_cpu(&cpu);
	*info = (struct dstrace_ioc_info){
		.unit = unit,
		.family = cpu.family,
		.model = cpu.model,
		.stepping = cpu.stepping,
		.record_size = record_sizes[unit],
	};
	result = try_unit(generation, info);
	if (result)
		return result == -EOPNOTSUPP ? 0 : result;
	info->state = DSTRACE_STATE_UNTESTED;
	if (unit == DSTRACE_UNIT_PT)
		describe_pt(info);
	if (unit == DSTRACE_UNIT_PEBS)
		describe_pebs(generation, info);
	return 0;
}

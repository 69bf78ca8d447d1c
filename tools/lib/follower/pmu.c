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
#include "follower/pmu.h"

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

long read_pmu(const char *pmu, const char *name, int base)
{
	char path[128];

	snprintf(path, sizeof(path), PMUS "/%s/%s", pmu, name);
	return read_number(path, base);
}

void identify_cpu(struct dstrace_abilities *cpu)
{
	struct dstrace_cpu_id id = {};
	unsigned int unused;

	__get_cpuid(1, &id.leaf_1_eax, &unused, &unused, &unused);
	dstrace_identify(&id, cpu);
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

static int explain(const struct perf_driver *driver, const struct dstrace_ioc_attach *request,
		   int code, char *why)
{
	long paranoid = read_sysctl("perf_event_paranoid");
	int explained = code == -EINVAL ? driver->explain_invalid(request, why) : 0;
	int most = driver->most_paranoid;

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
	if (explained)
		return explained;
	if (code == -ENOENT || code == -EOPNOTSUPP)
		return refuse(why, -EOPNOTSUPP, "%s", driver->absent);
	return refuse(why, code, "perf_event_open() failed: %s", strerror(-code));
}

int pmu_open_hardware(const struct perf_driver *driver, const struct dstrace_ioc_attach *request,
		      pid_t tid, size_t aux_size, int fds[MAX_PMUS], char why[DSTRACE_TEXT_SIZE])
{
	struct perf_event_attr attr = pmu_software_attr(0);
	bool precise = !driver->aux;
	int count = 0, fd = driver->fill_attr(request, &attr, why);

	if (fd)
		return fd;
	/* Such an event stays off once it has lost the hardware, so a gap has a known place. */
	attr.pinned = 1;
	attr.aux_watermark = aux_size / 4;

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
	return explain(driver, request, fd < 0 ? fd : -ENOENT, why);
}

int pmu_try(const struct perf_driver *driver, const struct dstrace_ioc_attach *request,
	    char why[DSTRACE_TEXT_SIZE])
{
	int fds[MAX_PMUS] = { 0 };
	int count = pmu_open_hardware(driver, request, 0, 0, fds, why);

	for (int i = 0; i < count; i++)
		close(fds[i]);
	return MIN(count, 0);
}

static int check_ptrace(char *why)
{
	long scope = read_sysctl("yama/ptrace_scope");

	if (scope <= (geteuid() ? 1 : 2))
		return 0;
	return refuse(
		why, -EPERM,
		"following tasks needs ptrace, but kernel.yama.ptrace_scope is %ld; 1 would do",
		scope);
}

int pmu_describe(const struct backend *backend, struct dstrace_ioc_info *info)
{
	const struct perf_driver *driver = backend->driver;
	struct dstrace_abilities cpu;
	int result;

	identify_cpu(&cpu);
	*info = (struct dstrace_ioc_info){
		.unit = backend->unit,
		.state = DSTRACE_STATE_ABSENT,
		.family = cpu.family,
		.model = cpu.model,
		.stepping = cpu.stepping,
	};
	if (!driver)
		return refuse(info->reason, 0,
			      "the kernel has no driver for it, so it needs the module");
	info->record_size = driver->record_size;
	result = driver->probe(driver, info) ?: check_ptrace(info->reason);
	if (result)
		return result == -EOPNOTSUPP ? 0 : result;
	info->state = DSTRACE_STATE_UNTESTED;
	driver->describe(info);
	return 0;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* perf's intel_pt event, whose config has the bits of IA32_RTIT_CTL. */
#include <cpuid.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend_pt/pt_driver.h"
#include "follower/report.h"
#include "pt/pt_packets.h"

#define LEAF_TSC_RATIO 0x15
#define CALIBRATION_US 10000

/* The time of a record is taken a little after its event, and the two clocks drift. */
#define CLOCK_ERROR_NS 10000

#define TSC_MASK   ((1ULL << TSC_BITS) - 1)
#define TRACE_STOP "\x02\x83"

/* PT writes nothing more until its driver restarts it, which begins a new chunk. */
static bool ends_at_stop(const uint8_t *bytes, size_t size)
{
	struct packets packets;
	bool stopped = false;

	if (!follower.request.range_count)
		return false;
	while (size && !bytes[size - 1])
		size--;
	if (size < 2 || memcmp(bytes + size - 2, TRACE_STOP, 2) != 0)
		return false;
	packets = packets_in(bytes, size);
	while (packets_next(&packets))
		stopped = packets.packet.kind == PKT_STOP;
	return stopped;
}

/* The TSC in the PSB+ at @bytes; or 0. */
static uint64_t date_psb(const uint8_t *bytes, size_t size)
{
	struct packets packets = packets_in(bytes, size);
	uint64_t tsc = 0;

	while (!tsc && packets_next(&packets) && packets.packet.kind != PKT_PSBEND) {
		if (packets.packet.kind == PKT_TSC)
			tsc = packets.packet.payload;
	}
	return tsc;
}

static bool send_data(struct task *task, void *bytes, size_t size)
{
	report_data(task, bytes, size);
	return ends_at_stop(bytes, size);
}

/* From the last PSB before follower.time to the first after it. */
static struct uncertain_part find_uncertain(const uint8_t *bytes, size_t size,
					    const struct dstrace_writer_mapping *mapping UNUSED)
{
	struct uncertain_part part = { .ends_at_stop = ends_at_stop(bytes, size) };
	struct clock_reading now = clock_read();
	uint64_t margin = CLOCK_ERROR_NS + now.error;
	uint64_t early = clock_tsc_at(&follower.started, &now, follower.time - margin) & TSC_MASK;
	uint64_t late = clock_tsc_at(&follower.started, &now, follower.time + margin) & TSC_MASK;

	for (part.end = psb_first(bytes, size); part.end < size;) {
		uint64_t tsc = date_psb(bytes + part.end, size - part.end);

		if (tsc > late)
			break;
		if (tsc && tsc < early)
			part.start = part.end;
		part.end += PSB_SIZE;
		part.end += psb_first(bytes + part.end, size - part.end);
	}
	return part;
}

static int probe(const struct perf_driver *driver, struct dstrace_ioc_info *info)
{
	return pmu_try(driver, &(struct dstrace_ioc_attach){ .unit = info->unit }, info->reason);
}

static void describe(struct dstrace_ioc_info *info)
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

static int fill_attr(const struct dstrace_ioc_attach *request, struct perf_event_attr *attr,
		     char *why UNUSED)
{
	attr->config = request->pt_options;
	return 0;
}

static int explain_invalid(const struct dstrace_ioc_attach *request UNUSED, char *why)
{
	return refuse(why, -EOPNOTSUPP,
		      "this CPU's PT lacks one of these settings; its abilities are in " PMUS
		      "/intel_pt/caps");
}

static int set_ranges(int fd, const struct dstrace_ioc_attach *request, char *why)
{
	char filter[DSTRACE_MAX_RANGES * 96], *end = filter;

	for (size_t i = 0; i < request->range_count; i++) {
		const struct dstrace_ioc_range *range = &request->ranges[i];

		end += sprintf(end, " %s %#llx/%#llx",
			       range->flags & DSTRACE_RANGE_STOP ? "stop" : "filter", range->start,
			       range->size);
		if (range->flags & DSTRACE_RANGE_IN_FILE)
			end += sprintf(end, "@/proc/self/fd/%d", range->fd);
	}
	if (end == filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter))
		return 0;
	return refuse(why, -EOPNOTSUPP,
		      "intel_pt refuses these %u address ranges (%s); 'dstrace info' gives this "
		      "CPU's num_address_ranges",
		      request->range_count, strerror(errno));
}

/*
 * intel_pt rounds the room down to pages when it places its STOP. With the tail inside a page, that
 * can fall behind the head, and then the hardware writes a whole lap over unread data.
 */
static const struct aux_ops aux_ops = { send_data, find_uncertain, 4096 };

const struct perf_driver pt_driver = {
	{ "intel_pt" },
	2, /* most_paranoid */
	"the kernel offers no intel_pt",
	1, /* record_size */
	1, /* ns_per_byte */
	DSTRACE_GAP_BUSY,
	true, /* traces_guests */
	&aux_ops,
	probe,
	describe,
	fill_attr,
	explain_invalid,
	set_ranges,
};

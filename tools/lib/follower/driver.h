/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What the follower needs from a backend: how to use the kernel's own perf driver for its hardware.
 */
#ifndef DSTRACE_FOLLOWER_DRIVER_H
#define DSTRACE_FOLLOWER_DRIVER_H

#include <linux/perf_event.h>

#include <dstrace/writer.h>

#include "base/backend.h"

/* A hybrid CPU has a PMU for each kind of core. */
#define MAX_PMUS 3

struct task;

/* The part of some AUX data that may have come either before or after a new mapping. */
struct uncertain_part {
	size_t start; /* in bytes */
	size_t end;
	uint64_t records;  /* 0 if unknown */
	bool ends_at_stop; /* all of the data does */
};

/* For hardware that writes to an AUX buffer. */
struct aux_ops {
	/* Gives @bytes to report_data(), and may change them. True if they reach a stop range. */
	bool (*send)(struct task *task, void *bytes, size_t size);
	/* @mapping was made at follower.time, while @bytes were being written. */
	struct uncertain_part (*find_uncertain)(const uint8_t *bytes, size_t size,
						const struct dstrace_writer_mapping *mapping);
	/* Read data is given back to the driver in multiples of this. */
	size_t tail_alignment;
};

/* Those that fail return a negative errno, and leave the reason in @why or in @info. */
struct perf_driver {
	const char *pmus[MAX_PMUS + 1]; /* their names in sysfs */
	int most_paranoid;		/* the highest kernel.perf_event_paranoid that allows it */
	const char *absent;		/* the message if the kernel has none of them */
	size_t record_size;
	unsigned int ns_per_byte;	   /* the least time in which a task writes a byte */
	enum dstrace_gap_reason displaced; /* the gap when another event has taken the hardware */
	bool traces_guests; /* without marking their branches, so a process with one is left out */
	const struct aux_ops *aux; /* NULL for a precise event, which gives perf's samples */

	/* Tries the driver on the caller, with pmu_try(). -EOPNOTSUPP if the machine lacks it. */
	int (*probe)(const struct perf_driver *driver, struct dstrace_ioc_info *info);
	/* After a probe that has succeeded: adds the abilities of the hardware. */
	void (*describe)(struct dstrace_ioc_info *info);
	/* Checks the settings in @request, and puts them in @attr. */
	int (*fill_attr)(const struct dstrace_ioc_attach *request, struct perf_event_attr *attr,
			 char *why);
	/* Why perf_event_open() has given EINVAL; 0 if it cannot tell. */
	int (*explain_invalid)(const struct dstrace_ioc_attach *request, char *why);
	/* Gives the address ranges of @request to an open event, if the hardware takes any. */
	int (*set_ranges)(int fd, const struct dstrace_ioc_attach *request, char *why);
};

#endif

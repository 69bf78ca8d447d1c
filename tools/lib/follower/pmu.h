/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the kernel's own drivers offer, and how to ask them for it. */
#ifndef DSTRACE_FOLLOWER_PMU_H
#define DSTRACE_FOLLOWER_PMU_H

#include <linux/dstrace.h>
#include <linux/perf_event.h>

#include <dstrace/base.h>

/* A hybrid CPU has a PMU for each kind of core. */
#define MAX_PMUS 3

/* A precise event's samples are as DRIVER_SAMPLE_FIELDS makes them. */
#define DRIVER_SAMPLE_FIELDS                                                      \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_REGS_INTR)

/* In the place of DSTRACE_IOC_INFO. It tries an event on the caller; a refusal is an error. */
int pmu_describe(enum dstrace_unit unit, struct dstrace_ioc_info *info);

/* Of user mode alone, and disabled. Each record but a sample ends with its time and CPU. */
struct perf_event_attr pmu_software_attr(enum perf_sw_ids event);

/* These return a negative errno on failure, and the others leave the reason in @why. */
int pmu_open(struct perf_event_attr *attr, pid_t tid);

/* Opens the events that trace @tid, and returns how many there are. */
int pmu_open_hardware(const struct dstrace_ioc_attach *request, pid_t tid, size_t aux_size,
		      int fds[MAX_PMUS], char why[DSTRACE_TEXT_SIZE]);

/* -1 if there is no such setting of the kernel. */
long read_sysctl(const char *name);

#define refuse(why, code, ...)                                 \
	({                                                     \
		int code_ = (code);                            \
		snprintf(why, DSTRACE_TEXT_SIZE, __VA_ARGS__); \
		code_;                                         \
	})

#endif

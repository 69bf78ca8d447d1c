/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the kernel's own drivers offer, and how to ask them for it. */
#ifndef DSTRACE_FOLLOWER_PMU_H
#define DSTRACE_FOLLOWER_PMU_H

#include <linux/dstrace.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "follower/driver.h"

#define PMUS "/sys/bus/event_source/devices"

struct dstrace_abilities;

/* A precise event's samples are as DRIVER_SAMPLE_FIELDS makes them. */
#define DRIVER_SAMPLE_FIELDS                                                      \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_REGS_INTR)

/* In the place of DSTRACE_IOC_INFO. It tries an event on the caller; a refusal is an error. */
int pmu_describe(const struct backend *backend, struct dstrace_ioc_info *info);

/* Of user mode alone, and disabled. Each record but a sample ends with its time and CPU. */
struct perf_event_attr pmu_software_attr(enum perf_sw_ids event);

/* These return a negative errno on failure, and the others leave the reason in @why. */
int pmu_open(struct perf_event_attr *attr, pid_t tid);

/* Opens the events that trace @tid, and returns how many there are. */
int pmu_open_hardware(const struct perf_driver *driver, const struct dstrace_ioc_attach *request,
		      pid_t tid, size_t aux_size, int fds[MAX_PMUS], char why[DSTRACE_TEXT_SIZE]);

/* Opens them on the caller, and closes them again. */
int pmu_try(const struct perf_driver *driver, const struct dstrace_ioc_attach *request,
	    char why[DSTRACE_TEXT_SIZE]);

/* A number from /proc/sys/kernel, or from a PMU's folder in sysfs; -1 if there is no such file. */
long read_sysctl(const char *name);
long read_pmu(const char *pmu, const char *name, int base);

/* Sets the family, model and stepping. */
void identify_cpu(struct dstrace_abilities *cpu);

#define refuse(why, code, ...)                                 \
	({                                                     \
		int code_ = (code);                            \
		snprintf(why, DSTRACE_TEXT_SIZE, __VA_ARGS__); \
		code_;                                         \
	})

#endif

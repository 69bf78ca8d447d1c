/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * What every part of libdstrace shares.
 *
 * A call that can fail returns a negative errno and describes the failure in
 * the caller's struct dstrace_error, which may be NULL. The library never
 * prints and never exits. A handle serves one thread at a time.
 *
 * A struct that can grow begins with its size, which its owner sets to its
 * sizeof. Fields are only ever added at the end. In a struct that the library
 * owns, look at the size before a field that an older version lacks. Enums gain
 * values too: pass over an item or a record of a type that you do not know.
 */
#ifndef DSTRACE_BASE_H
#define DSTRACE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
#define DSTRACE_API extern "C" __attribute__((visibility("default")))
#else
#define DSTRACE_API __attribute__((visibility("default")))
#endif

struct dstrace_error {
	size_t size;
	int code;	    /* the negative errno that the call returned */
	char message[1024]; /* the cause and the fix, with no final newline */
};

#define DSTRACE_ERROR_INIT                           \
	{                                            \
		.size = sizeof(struct dstrace_error) \
	}

/* The values of these enums are stored in recordings. */

enum dstrace_trace_kind {
	DSTRACE_TRACE_BTS = 1,
	DSTRACE_TRACE_PT,
	DSTRACE_TRACE_PEBS,
};

enum dstrace_trace_flags {
	DSTRACE_TRACE_USER = 1 << 0,
	DSTRACE_TRACE_KERNEL = 1 << 1,
	DSTRACE_TRACE_PER_CPU = 1 << 2,
	DSTRACE_TRACE_EMULATED = 1 << 3,   /* by a translator, with no tracing hardware */
	DSTRACE_TRACE_PERF_EVENT = 1 << 4, /* for a recorder alone: use the kernel's own drivers */
};

/* Why a trace has a gap. */
enum dstrace_loss {
	DSTRACE_LOSS_OVERFLOW = 1, /* the hardware's buffer was full */
	DSTRACE_LOSS_RING_FULL,
	DSTRACE_LOSS_BUSY, /* someone else took the hardware */
	DSTRACE_LOSS_OFFLINE,
	DSTRACE_LOSS_LOG_FULL,	  /* mappings may be missing */
	DSTRACE_LOSS_PRIVILEGED,  /* an exec ended the trace */
	DSTRACE_LOSS_UNTRACED,	  /* a new task got no rings */
	DSTRACE_LOSS_SWITCHES,	  /* only switch records were lost */
	DSTRACE_LOSS_STOPPED,	  /* by a trace-stop range, or a full one-shot buffer */
	DSTRACE_LOSS_ERROR,	  /* the hardware set its error bit */
	DSTRACE_LOSS_THROTTLED,	  /* perf stopped a counter that interrupted too often */
	DSTRACE_LOSS_MULTIPLEXED, /* perf lent the counter to another event */
	DSTRACE_LOSS_GUEST,	  /* a virtual machine ran, whose code is not the host's */
	DSTRACE_LOSS_REMAPPED,	/* code was replaced somewhere here, and perf does not say where */
	DSTRACE_LOSS_NO_ROOM,	/* the recording could grow no more, which ended the trace */
	DSTRACE_LOSS_STARTED,	/* what ran before the start was not recorded */
	DSTRACE_LOSS_UNSTARTED, /* the thread's trace ended before the start was reached */
	/* Only decoding finds these. */
	DSTRACE_LOSS_NO_CODE = 64, /* the code that ran is missing or has changed */
	DSTRACE_LOSS_BAD_PACKET,
	DSTRACE_LOSS_MISMATCH,	   /* the packets do not fit the code */
	DSTRACE_LOSS_WRONG_SOURCE, /* an erratum has spoilt a BTS record beyond repair */
	DSTRACE_LOSS_DAMAGED,	   /* the data in the file does not match its checksum */
	DSTRACE_LOSS_REWRITTEN,	   /* code ran while it was being changed */
	DSTRACE_LOSS_LOOP,	   /* PT does not count the rounds of a loop of direct jumps */
	DSTRACE_LOSS_UNSAMPLED,	   /* perf kept only the trace just before each sample */
};

/* How Processor Trace was set up, and on what. The layout is fixed. */
struct dstrace_pt_setup {
	uint64_t rtit_ctl;	 /* its timing, PSB, DisRETC, PTW and range bits */
	uint32_t cpuid_14[2][4]; /* subleaves 0 and 1: EAX, EBX, ECX, EDX */
	uint32_t cpuid_15_eax;	 /* the TSC runs at EBX / EAX of the crystal clock */
	uint32_t cpuid_15_ebx;
	uint32_t nonturbo_ratio;
	uint32_t tsc_khz; /* 0 if unknown: the trace then has no times */
	uint64_t tsc;	  /* one moment, by the TSC */
	uint64_t time;	  /* and by CLOCK_MONOTONIC, in ns */
};

/* What the PEBS records of an event tell of a memory access. */
enum dstrace_access {
	DSTRACE_ACCESS_NONE,
	DSTRACE_ACCESS_ADDRESS,
	DSTRACE_ACCESS_TIMED_LOAD, /* also its source and latency */
	DSTRACE_ACCESS_STORE,	   /* also whether it hit */
};

/* How PEBS was set up, and on what. The layout is fixed. */
struct dstrace_pebs_setup {
	char name[24];	/* of the event */
	uint64_t event; /* bits of IA32_PERFEVTSEL */
	uint64_t period;
	uint32_t min_latency;
	uint32_t format;  /* from 4 on, with the memory and register groups */
	uint16_t access;  /* enum dstrace_access */
	uint16_t trap;	  /* 1 if a record's ip is that of the next instruction */
	uint32_t tsc_khz; /* these three are as for PT */
	uint64_t tsc;
	uint64_t time;
};

/* Why a thread left a CPU, or came to one. */
enum dstrace_sched {
	DSTRACE_SCHED_OUT_BLOCKED = 1,
	DSTRACE_SCHED_OUT_PREEMPTED,
	DSTRACE_SCHED_OUT_PAGE_FAULT,
	DSTRACE_SCHED_OUT_PAUSED, /* until the reader catches up */
	DSTRACE_SCHED_OUT_EXITED,
	DSTRACE_SCHED_IN_WOKEN = 64,
	DSTRACE_SCHED_IN_RESUMED,
	DSTRACE_SCHED_IN_NEW,
	DSTRACE_SCHED_IN_SCHEDULED, /* woken or resumed: the trace of a CPU cannot tell */
};

/* What is known of a backend, on any machine. The library owns it. */
struct dstrace_kind_info {
	size_t size;
	const char *name;    /* "bts" */
	const char *label;   /* "BTS" */
	const char *records; /* what dstrace_recorder_status.records counts: "branches" */
	const char *lost;    /* one of what a gap or an overwrite counts: "record" or "byte" */
	bool has_samples;    /* of events, and no branches */
	bool needs_code;     /* decoding needs the code that ran */
};

/* What is known of a reason for a gap. The library owns it. */
struct dstrace_loss_info {
	size_t size;
	const char *name;	 /* "ring-full" */
	const char *explanation; /* "the recorder fell behind" */
	bool lost_data; /* branches or samples are missing, not only mappings or switches */
};

DSTRACE_API const char *dstrace_version(void);

/* Kinds count from 1. NULL for 0, and past the last. */
DSTRACE_API const struct dstrace_kind_info *dstrace_kind_info(enum dstrace_trace_kind kind);

/* Never NULL: a reason from a later version is "unknown", and is taken to have lost data. */
DSTRACE_API const struct dstrace_loss_info *dstrace_loss_info(enum dstrace_loss reason);

/* One lower-case word each; "unknown" for a value from a later version. */
DSTRACE_API const char *dstrace_trace_kind_name(enum dstrace_trace_kind kind);
DSTRACE_API const char *dstrace_loss_name(enum dstrace_loss reason);
DSTRACE_API const char *dstrace_sched_name(enum dstrace_sched reason);

static inline bool dstrace_sched_is_in(enum dstrace_sched reason)
{
	return reason >= DSTRACE_SCHED_IN_WOKEN;
}

#endif

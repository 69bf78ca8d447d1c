/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/dstrace. An open descriptor owns any number of tracers; each has a
 * control page, a data ring and a log ring. docs/device.md has the protocol.
 *
 * Every layout is the same for 32-bit and 64-bit programs. An ioctl's struct
 * begins with its size and only grows; bytes unknown to the module must be 0.
 */
#ifndef _UAPI_LINUX_DSTRACE_H
#define _UAPI_LINUX_DSTRACE_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* The room that an explanation in words needs, with its NUL. */
#define DSTRACE_TEXT_SIZE	192

#define DSTRACE_MAX_TRACERS	8192		/* at once, on one descriptor */
#define DSTRACE_MAX_TRACERS_OF_TARGET 64	/* on all descriptors; an ended one counts */
#define DSTRACE_MIN_RING_SIZE	8192
#define DSTRACE_MAX_RING_SIZE	(1 << 30)
#define DSTRACE_MIN_PERIOD_US	1000

enum dstrace_unit {
	DSTRACE_UNIT_NONE	= 0,	/* no hardware: only the log is written */
	DSTRACE_UNIT_BTS	= 1,
	DSTRACE_UNIT_PT		= 2,
	DSTRACE_UNIT_PEBS	= 3,
};

/*
 * The data ring of a BTS tracer holds these, on every CPU. Here and in a range,
 * an address in a 32-bit kernel has its upper 32 bits set.
 */
struct dstrace_bts_record {
	__u64 from;
	__u64 to;
	__u64 flags;
};

/* CPUID leaf 0x14: EAX, EBX and ECX of subleaf 0, and EAX and EBX of subleaf 1. */
struct dstrace_pt_caps {
	__u32 words[5];
};

/* The abilities in those words. */
enum dstrace_pt_cap {
	DSTRACE_PT_CAP_MAX_SUBLEAF,
	DSTRACE_PT_CAP_CR3_FILTERING,
	DSTRACE_PT_CAP_PSB_CYC,
	DSTRACE_PT_CAP_IP_FILTERING,
	DSTRACE_PT_CAP_MTC,
	DSTRACE_PT_CAP_PTWRITE,
	DSTRACE_PT_CAP_POWER_EVENT_TRACE,
	DSTRACE_PT_CAP_EVENT_TRACE,
	DSTRACE_PT_CAP_TNT_DISABLE,
	DSTRACE_PT_CAP_TOPA_OUTPUT,
	DSTRACE_PT_CAP_TOPA_MULTIPLE_ENTRIES,
	DSTRACE_PT_CAP_SINGLE_RANGE_OUTPUT,
	DSTRACE_PT_CAP_OUTPUT_SUBSYS,
	DSTRACE_PT_CAP_PAYLOADS_LIP,
	DSTRACE_PT_CAP_NUM_ADDRESS_RANGES,
	DSTRACE_PT_CAP_MTC_PERIODS,
	DSTRACE_PT_CAP_CYCLE_THRESHOLDS,
	DSTRACE_PT_CAP_PSB_PERIODS,
	DSTRACE_NR_PT_CAPS
};

struct dstrace_pt_cap_field {
	const char *name;		/* as in perf */
	unsigned int word;
	__u32 mask;
};

static inline struct dstrace_pt_cap_field dstrace_pt_cap_field(enum dstrace_pt_cap cap)
{
	static const struct dstrace_pt_cap_field fields[] = {
		[DSTRACE_PT_CAP_MAX_SUBLEAF] = { "max_subleaf", 0, 0xffffffff },
		[DSTRACE_PT_CAP_CR3_FILTERING] = { "cr3_filtering", 1, 1U << 0 },
		[DSTRACE_PT_CAP_PSB_CYC] = { "psb_cyc", 1, 1U << 1 },
		[DSTRACE_PT_CAP_IP_FILTERING] = { "ip_filtering", 1, 1U << 2 },
		[DSTRACE_PT_CAP_MTC] = { "mtc", 1, 1U << 3 },
		[DSTRACE_PT_CAP_PTWRITE] = { "ptwrite", 1, 1U << 4 },
		[DSTRACE_PT_CAP_POWER_EVENT_TRACE] = { "power_event_trace", 1, 1U << 5 },
		[DSTRACE_PT_CAP_EVENT_TRACE] = { "event_trace", 1, 1U << 7 },
		[DSTRACE_PT_CAP_TNT_DISABLE] = { "tnt_disable", 1, 1U << 8 },
		[DSTRACE_PT_CAP_TOPA_OUTPUT] = { "topa_output", 2, 1U << 0 },
		[DSTRACE_PT_CAP_TOPA_MULTIPLE_ENTRIES] = { "topa_multiple_entries", 2, 1U << 1 },
		[DSTRACE_PT_CAP_SINGLE_RANGE_OUTPUT] = { "single_range_output", 2, 1U << 2 },
		[DSTRACE_PT_CAP_OUTPUT_SUBSYS] = { "output_subsys", 2, 1U << 3 },
		[DSTRACE_PT_CAP_PAYLOADS_LIP] = { "payloads_lip", 2, 1U << 31 },
		[DSTRACE_PT_CAP_NUM_ADDRESS_RANGES] = { "num_address_ranges", 3, 0x7 },
		[DSTRACE_PT_CAP_MTC_PERIODS] = { "mtc_periods", 3, 0xffff0000 },
		[DSTRACE_PT_CAP_CYCLE_THRESHOLDS] = { "cycle_thresholds", 4, 0xffff },
		[DSTRACE_PT_CAP_PSB_PERIODS] = { "psb_periods", 4, 0xffff0000 },
	};

	return fields[cap];
}

static inline __u32 dstrace_pt_cap(const struct dstrace_pt_caps *caps, enum dstrace_pt_cap cap)
{
	struct dstrace_pt_cap_field field = dstrace_pt_cap_field(cap);

	return (caps->words[field.word] & field.mask) >> __builtin_ctz(field.mask);
}

/* The options of Processor Trace, at their bits of IA32_RTIT_CTL. */
#define DSTRACE_PT_CYC			(1ULL << 1)
#define DSTRACE_PT_FUP_ON_PTW		(1ULL << 5)
#define DSTRACE_PT_MTC			(1ULL << 9)
#define DSTRACE_PT_TSC			(1ULL << 10)
#define DSTRACE_PT_NORETCOMP		(1ULL << 11)
#define DSTRACE_PT_PTW			(1ULL << 12)
#define DSTRACE_PT_MTC_PERIOD(n)	((__u64)(n) << 14)
#define DSTRACE_PT_CYC_THRESH(n)	((__u64)(n) << 19)
#define DSTRACE_PT_PSB_PERIOD(n)	((__u64)(n) << 24)

#define DSTRACE_MIN_PT_RING_SIZE	16384
#define DSTRACE_MAX_CHUNK_ORDER		8

/* The PEBS events that have a name. */
enum dstrace_event {
	DSTRACE_EVENT_INSTRUCTIONS,
	DSTRACE_EVENT_BRANCHES,
	DSTRACE_EVENT_LOADS,
	DSTRACE_EVENT_STORES,
	DSTRACE_NR_EVENTS
};

#define DSTRACE_MIN_SAMPLE_PERIOD	32
#define DSTRACE_MAX_SAMPLE_PERIOD	0x7fffffff

enum dstrace_unit_state {
	DSTRACE_STATE_ABSENT	= 0,	/* this machine cannot offer it */
	DSTRACE_STATE_UNTESTED	= 1,	/* offered, but ds_selftest could not run */
	DSTRACE_STATE_READY	= 2,
	DSTRACE_STATE_FAILED	= 3,	/* disabled by ds_selftest */
};

#define DSTRACE_INFO_PTI		(1U << 0)	/* page-table isolation is on */
#define DSTRACE_INFO_PAUSE_BY_SIGNAL	(1U << 1)	/* never set */
#define DSTRACE_INFO_PEBS_TRAP		(1U << 2)	/* a record's ip is the next instruction */
#define DSTRACE_INFO_PEBS_LATENCY	(1U << 3)	/* loads have a latency and a source */
#define DSTRACE_INFO_OBSTRUCTED		(1U << 4)	/* for now, as Broadwell's PT is by KVM */

struct dstrace_ioc_info {
	__u32 size;
	__u32 unit;			/* in: enum dstrace_unit */
	__u32 state;			/* enum dstrace_unit_state */
	__u32 flags;			/* DSTRACE_INFO_* */
	__u32 family;
	__u32 model;
	__u32 stepping;
	__u32 record_size;
	char generation[32];
	char reason[DSTRACE_TEXT_SIZE];	/* why the state is not READY */

	struct dstrace_pt_caps pt_caps;	/* that every CPU has */
	__u32 tsc_numerator;		/* TSC over crystal clock; 0 if unknown */
	__u32 tsc_denominator;
	__u32 nonturbo_ratio;

	__u32 pebs_format;		/* from 4 on, with the memory and register groups */
	__u32 pebs_events[8];		/* by enum dstrace_event: umask << 8 | select, or 0 */
	__u32 pebs_selects[8];		/* a bit for each select that can be precise */

	__u32 tsc_khz;
	__aligned_u64 tsc;		/* now */
	__aligned_u64 time;		/* the same moment, by CLOCK_MONOTONIC */
};

struct dstrace_ioc_selftest {
	__u32 size;
	__u32 text_size;		/* in: room at @text; out: the room needed */
	__aligned_u64 text;		/* in: where the KTAP goes, NUL-terminated */
	__u32 passed;
	__u32 failed;
	__u32 skipped;
	__u32 reserved;
};

/* A place in the kernel that the module has failed to hook. ENOENT follows the last. */
struct dstrace_ioc_missing_hook {
	__u32 size;
	__u32 index;			/* in: from 0 */
	char name[64];			/* of a function or a tracepoint */
	char needed_for[128];		/* what does not work without it */
};

#define DSTRACE_F_USER		(1U << 0)	/* record user-mode branches */
#define DSTRACE_F_KERNEL	(1U << 1)	/* record kernel branches */
#define DSTRACE_F_SWITCHES	(1U << 2)	/* log switches in and out */
#define DSTRACE_F_START_ON_EXEC	(1U << 3)
#define DSTRACE_F_OVERWRITE_DATA (1U << 4)	/* else the ring streams */
#define DSTRACE_F_OVERWRITE_LOG	(1U << 5)
#define DSTRACE_F_LOSSLESS	(1U << 6)	/* pause the task for its reader */
#define DSTRACE_F_FOLLOW	(1U << 7)	/* trace its new threads and children */
#define DSTRACE_F_WHILE_PTRACED	(1U << 8)	/* end when the caller detaches */
#define DSTRACE_F_START		(1U << 9)	/* at once; else it is made stopped */
#define DSTRACE_F_SAVE_CODE	(1U << 10)	/* see DSTRACE_IOC_CODE */
#define DSTRACE_F_DATA_MAPS	(1U << 11)	/* log mappings that are not executable too */
#define DSTRACE_F_FILES		(1U << 12)	/* see DSTRACE_IOC_FILE */
#define DSTRACE_F_KERNEL_CODE	(1U << 13)	/* tell of changes to it, by DSTRACE_IOC_CODE */
#define DSTRACE_F_MOMENTS	(1U << 14)	/* see struct dstrace_log_moment; not for a CPU */

#define DSTRACE_MAX_RANGES	4
#define DSTRACE_RANGE_STOP	(1U << 0)	/* stop on reaching it; else trace only within */
#define DSTRACE_RANGE_IN_FILE	(1U << 1)	/* @start is an offset in the file @fd */

struct dstrace_ioc_range {
	__aligned_u64 start;
	__aligned_u64 size;
	__u32 flags;			/* DSTRACE_RANGE_* */
	__s32 fd;			/* or else 0 */
};

struct dstrace_ioc_attach {
	__u32 size;
	__u32 id;			/* out */
	__u32 unit;			/* enum dstrace_unit */
	__u32 flags;			/* DSTRACE_F_* */
	__s32 tid;			/* 0 is the caller; -1 with @cpu */
	__s32 cpu;			/* -1 with @tid */
	__u32 data_size;		/* ring sizes: multiples of 4096 */
	__u32 log_size;
	__u32 min_data_size;		/* of a follower, when memory is short; 0: @data_size */
	__u32 watermark;		/* unread data that wakes the reader; 0: half the ring */
	__u32 period_us;		/* of the timed drain; 0: none */
	__u32 signal;			/* sent to the task at the watermark; 0: none */
	__aligned_u64 refusal;		/* NULL, or DSTRACE_TEXT_SIZE bytes for the reason */

	struct dstrace_ioc_range ranges[DSTRACE_MAX_RANGES];	/* BTS can only stop */
	__u32 range_count;		/* the others must be 0 */

	__u32 chunk_order;		/* PT: the largest wanted; a chunk is 4 KiB << order */
	__aligned_u64 pt_options;	/* DSTRACE_PT_* */
	__s32 only_tid;			/* PT on a CPU: only this task's address space; or 0 */

	__u32 min_latency;		/* PEBS loads, in cycles; or 0 */
	__aligned_u64 event;		/* PEBS: bits of IA32_PERFEVTSEL */
	__aligned_u64 sample_period;
};

/* Trigger 0 is the start, and the others are stops. */
#define DSTRACE_TRIGGER_START	0
#define DSTRACE_MAX_TRIGGERS	5
/* Of the start, and again of all stops together. Each takes a debug register of each task. */
#define DSTRACE_MAX_PLACES	4

/* An instruction of user code. */
struct dstrace_ioc_place {
	__aligned_u64 start;		/* an offset in the file @fd */
	__u32 trigger;
	__s32 fd;			/* or -1, and then @start is an address */
};

/*
 * A trigger fires when the descriptor's tasks have come to its places so many times in all. With a
 * start, no tracer records and no stop is counted until that has fired. A stop stops every tracer.
 */
struct dstrace_ioc_triggers {
	__u32 size;
	__u32 place_count;		/* 0 only asks for @hits */
	__aligned_u64 refusal;		/* as in struct dstrace_ioc_attach */
	__aligned_u64 counts[DSTRACE_MAX_TRIGGERS];	/* 0: there is no such trigger */
	__aligned_u64 hits[DSTRACE_MAX_TRIGGERS];	/* out */
	struct dstrace_ioc_place places[2 * DSTRACE_MAX_PLACES];
};

#define DSTRACE_STATUS_STARTED	(1U << 0)
#define DSTRACE_STATUS_WRAPPED	(1U << 1)	/* more was captured than the ring holds */
#define DSTRACE_STATUS_STOPPED	(1U << 2)	/* PT has stopped itself, at some time */
#define DSTRACE_STATUS_ERROR	(1U << 3)	/* PT has reported an error */

/* A tracer's configuration as it is in force, and its state after a drain. */
struct dstrace_ioc_status {
	__u32 size;
	__u32 id;			/* in */
	__u32 unit;
	__u32 flags;			/* DSTRACE_STATUS_* */
	__aligned_u64 captured;		/* bytes, ever */
	struct dstrace_ioc_range ranges[DSTRACE_MAX_RANGES];	/* addresses; 0 while unmapped */
	__u32 range_count;

	__u32 chunk_order;
	__u32 chunk_count;
	__u32 table_count;
	__aligned_u64 control;		/* IA32_RTIT_CTL, less TraceEn */
	__aligned_u64 cr3_match;
};

/* Each holds from its time on. Process -1 is the kernel. */
enum dstrace_code_kind {
	DSTRACE_CODE_NONE	= 0,	/* the queue is empty */
	DSTRACE_CODE_COPY	= 1,	/* a page, as it is now */
	DSTRACE_CODE_DOUBT	= 2,	/* may be changing; beyond a page, what has been copied */
	DSTRACE_CODE_GONE	= 3,	/* the page is what is mapped there again, if anything */
	DSTRACE_CODE_LOST	= 4,	/* records were lost, so all copies so far are in doubt */
	DSTRACE_CODE_LOADED	= 5,	/* the kernel has new code there */
	DSTRACE_CODE_NAMED	= 6,	/* it has generated that code; a string is in the page */
	DSTRACE_CODE_RETIRED	= 7,	/* generated code is about to go */
};

#define DSTRACE_MAX_CODE_NAME	512	/* with its NUL */

/* The next record about code that no file holds. A struct without @kind gets only the copies. */
struct dstrace_ioc_code {
	__u32 size;
	__u32 reserved;
	__s32 pid;
	__s32 tid;
	__aligned_u64 time;
	__aligned_u64 address;		/* 0 if there is none */
	__aligned_u64 page;		/* in: where the 4096 bytes of a copy go, or a name */
	__aligned_u64 kind;		/* enum dstrace_code_kind */
	__aligned_u64 length;
};

/* The next file that a task has mapped. Both descriptors are O_PATH, and the caller's to close. */
struct dstrace_ioc_file {
	__u32 size;
	__u32 reserved;
	__s32 fd;			/* or -1 */
	__s32 root;			/* the task's root folder, or -1 */
	__u32 major;			/* these three are as in struct dstrace_log_map */
	__u32 minor;
	__aligned_u64 inode;
	__aligned_u64 time;		/* just before the mapping was logged; 0: there is none */
	__aligned_u64 file_size;	/* at that time */
	__aligned_u64 modified;		/* likewise: its mtime, in ns */
	__aligned_u64 dropped_time;	/* of the latest file that found no room, or 0 */
};

/* Each tracer is announced once, whether attached or followed. */
struct dstrace_ioc_next {
	__u32 size;
	__u32 id;			/* 0: there is no new tracer */
	__u32 unit;
	__s32 tid;			/* -1 for a CPU */
	__s32 cpu;			/* -1 for a task */
	__u32 data_size;
	__u32 log_size;
	__u32 missed;			/* new tasks that could not be followed, so far */
	char missed_reason[DSTRACE_TEXT_SIZE];	/* of the latest */
};

#define DSTRACE_IOC_MAGIC	0xd5
#define DSTRACE_IOC_INFO	_IO(DSTRACE_IOC_MAGIC, 0)	/* struct dstrace_ioc_info */
#define DSTRACE_IOC_SELFTEST	_IO(DSTRACE_IOC_MAGIC, 1)	/* struct dstrace_ioc_selftest */
#define DSTRACE_IOC_ATTACH	_IO(DSTRACE_IOC_MAGIC, 2)	/* struct dstrace_ioc_attach */
#define DSTRACE_IOC_NEXT	_IO(DSTRACE_IOC_MAGIC, 3)	/* struct dstrace_ioc_next */
#define DSTRACE_IOC_STATUS	_IO(DSTRACE_IOC_MAGIC, 10)	/* struct dstrace_ioc_status */
#define DSTRACE_IOC_CODE	_IO(DSTRACE_IOC_MAGIC, 11)	/* struct dstrace_ioc_code */
#define DSTRACE_IOC_MISSING_HOOK _IO(DSTRACE_IOC_MAGIC, 12)	/* dstrace_ioc_missing_hook */
#define DSTRACE_IOC_FILE	_IO(DSTRACE_IOC_MAGIC, 13)	/* struct dstrace_ioc_file */
#define DSTRACE_IOC_LOOK	_IO(DSTRACE_IOC_MAGIC, 14)	/* struct dstrace_ioc_look */
#define DSTRACE_IOC_TRIGGERS	_IO(DSTRACE_IOC_MAGIC, 15)	/* struct dstrace_ioc_triggers */

/* The argument of these is a tracer's id, or DSTRACE_ALL. */
#define DSTRACE_ALL		0
#define DSTRACE_IOC_START	_IO(DSTRACE_IOC_MAGIC, 4)
#define DSTRACE_IOC_STOP	_IO(DSTRACE_IOC_MAGIC, 5)
#define DSTRACE_IOC_FLUSH	_IO(DSTRACE_IOC_MAGIC, 6)	/* drain the hardware now */
#define DSTRACE_IOC_WAKE	_IO(DSTRACE_IOC_MAGIC, 7)	/* the tails have moved */
#define DSTRACE_IOC_END		_IO(DSTRACE_IOC_MAGIC, 8)	/* for good; the rings stay */
#define DSTRACE_IOC_RELEASE	_IO(DSTRACE_IOC_MAGIC, 9)

/*
 * What mmap() offers. The rings are read-only. A mapping twice a ring's size
 * holds it twice, so that no record is split.
 */
enum dstrace_region {
	DSTRACE_REGION_CONTROL	= 0,
	DSTRACE_REGION_DATA	= 1,
	DSTRACE_REGION_LOG	= 2,
};

#define DSTRACE_REGION_BITS		2
#define DSTRACE_MMAP_OFFSET(id, region)	((((id) << DSTRACE_REGION_BITS) | (region)) << 12)

/*
 * Positions count bytes and never wrap; position P is at offset P % size.
 * The reader of a streaming ring moves @tail. In a ring that overwrites, the
 * module moves it before it overwrites, so read it again after copying. PT gives
 * no such warning: stop its tracer first.
 */
struct dstrace_ring_state {
	__aligned_u64 head;
	__aligned_u64 reserved0[7];
	__aligned_u64 tail;
	__aligned_u64 reserved1[7];
};

struct dstrace_control_page {
	__u32 size;
	__u32 ended;			/* the rings will not change again */
	__u32 waiting;			/* the task is paused: send DSTRACE_IOC_WAKE */
	__u32 reserved[13];
	struct dstrace_ring_state data;
	struct dstrace_ring_state log;
};

/* A reader skips the types that it does not know. */
enum dstrace_log_type {
	DSTRACE_LOG_BEGIN	= 1,	/* struct dstrace_log_begin */
	DSTRACE_LOG_END		= 2,	/* struct dstrace_log_reason */
	DSTRACE_LOG_SWITCH_IN	= 3,	/* struct dstrace_log_reason */
	DSTRACE_LOG_SWITCH_OUT	= 4,	/* struct dstrace_log_reason */
	DSTRACE_LOG_GAP		= 5,	/* struct dstrace_log_reason */
	DSTRACE_LOG_MAP		= 6,	/* struct dstrace_log_map */
	DSTRACE_LOG_EXEC	= 7,	/* struct dstrace_log_name */
	DSTRACE_LOG_RENAME	= 8,	/* struct dstrace_log_name */
	DSTRACE_LOG_FORK	= 9,	/* struct dstrace_log_fork */
	DSTRACE_LOG_EXIT	= 10,	/* the header alone */
	DSTRACE_LOG_FATAL	= 11,	/* struct dstrace_log_fatal */
	DSTRACE_LOG_MARK	= 12,	/* it dates a position; see struct dstrace_log_clock */
	DSTRACE_LOG_STACK	= 13,	/* struct dstrace_log_stack */
	DSTRACE_LOG_MOMENT	= 14,	/* struct dstrace_log_moment */
	DSTRACE_LOG_REACHED	= 15,	/* the header alone: this thread has fired the start */
};

struct dstrace_log_header {
	__u16 type;
	__u16 size;			/* of the whole record; a multiple of 8 */
	__u32 cpu;
	__s32 pid;			/* in the opener's namespace; -1 if unknown */
	__s32 tid;
	__aligned_u64 time;		/* CLOCK_MONOTONIC, in ns */
	__aligned_u64 position;		/* the data ring's head at that time */
};

struct dstrace_log_begin {
	struct dstrace_log_header header;
	__aligned_u64 tsc;		/* at header.time */
	__u32 tsc_khz;
	__u32 reserved;
	char name[16];			/* of the traced task */
};

/* A MARK is the header alone, or this after a batch of PEBS records. */
struct dstrace_log_clock {
	struct dstrace_log_header header;
	__aligned_u64 tsc;		/* at header.time */
};

enum dstrace_end_reason {
	DSTRACE_END_REQUESTED	= 0,
	DSTRACE_END_EXITED	= 1,
	DSTRACE_END_PRIVILEGED	= 2,	/* an exec gained privilege */
	DSTRACE_END_DETACHED	= 3,	/* see DSTRACE_F_WHILE_PTRACED */
	DSTRACE_END_UNTRACEABLE	= 64,	/* an emulator could not follow an exec */
};

/* The value is the time spent runnable but waiting, in ns. */
enum dstrace_in_reason {
	DSTRACE_IN_STARTED	= 0,	/* it was on the CPU when tracing started */
	DSTRACE_IN_NEW		= 1,
	DSTRACE_IN_WOKEN	= 2,
	DSTRACE_IN_RESUMED	= 3,	/* after a preemption */
	DSTRACE_IN_SCHEDULED	= 4,	/* woken or resumed: a CPU's tracer cannot tell */
};

enum dstrace_out_reason {
	DSTRACE_OUT_BLOCKED	= 0,
	DSTRACE_OUT_PREEMPTED	= 1,
	DSTRACE_OUT_PAGE_FAULT	= 2,
	DSTRACE_OUT_PAUSED	= 3,	/* for the reader */
	DSTRACE_OUT_EXITED	= 4,
};

/* The value is the number of records lost, or 0 if that is unknown. */
enum dstrace_gap_reason {
	DSTRACE_GAP_OVERFLOW	= 0,	/* the hardware's buffer filled */
	DSTRACE_GAP_RING_FULL	= 1,
	DSTRACE_GAP_BUSY	= 2,	/* someone else had the hardware */
	DSTRACE_GAP_OFFLINE	= 3,	/* the CPU went down, or the system slept */
	DSTRACE_GAP_LOG_FULL	= 4,	/* log records other than switches */
	DSTRACE_GAP_SWITCHES	= 5,
	DSTRACE_GAP_STOPPED	= 6,	/* it reached a stop range, and has stopped */
	DSTRACE_GAP_ERROR	= 7,	/* the hardware reported one, and has stopped */
	DSTRACE_GAP_THROTTLED	= 8,	/* perf slowed the counter's interrupts */
	DSTRACE_GAP_MULTIPLEXED	= 9,	/* perf gave the counter to others */
	DSTRACE_GAP_STARTED	= 10,	/* it was waiting for the start, which has now fired */
};

struct dstrace_log_reason {
	struct dstrace_log_header header;
	__u32 reason;
	__u32 reserved;
	__aligned_u64 value;
};

/* As a path, with a prot of 0: what was logged for these addresses has gone. */
#define DSTRACE_PATH_UNMAPPED	"[unmapped]"

/* An executable mapping, or with DSTRACE_F_DATA_MAPS any. */
struct dstrace_log_map {
	struct dstrace_log_header header;
	__aligned_u64 start;
	__aligned_u64 length;
	__aligned_u64 offset;
	__aligned_u64 inode;
	__u32 major;
	__u32 minor;
	__u32 prot;			/* PROT_* */
	__u32 flags;			/* MAP_SHARED or MAP_PRIVATE */
	char path[];			/* or a name such as "[vdso]", or empty */
};

struct dstrace_log_name {
	struct dstrace_log_header header;
	__s32 tid;			/* the thread that has the name */
	__u32 reserved;
	char name[16];
};

struct dstrace_log_fork {
	struct dstrace_log_header header;
	__s32 child_pid;
	__s32 child_tid;
};

/* This thread took an unhandled signal of the kind that dumps core. */
struct dstrace_log_fatal {
	struct dstrace_log_header header;
	__u32 signal;
	__u32 reserved;
	__aligned_u64 ip;
};

enum dstrace_occasion {
	DSTRACE_AT_FAULT	= 1,	/* an instruction's signal goes to a handler */
	DSTRACE_AT_FATAL	= 2,	/* a DSTRACE_LOG_FATAL follows */
	DSTRACE_AT_LOOK		= 3,	/* the reader has asked; or see below */
	DSTRACE_AT_STOP		= 4,	/* only an emulator logs this */
	DSTRACE_AT_EXIT		= 5,	/* the process ends */
};

/*
 * Ctrl-C ends a program before its reader can ask. So a thread logs a look, with the signal, when
 * SIGINT, SIGTERM or SIGHUP kills it; and, this often, when it handles one of the first two.
 */
#define DSTRACE_MAX_HANDLED_LOOKS	16

#define DSTRACE_MOMENT_F_32_BIT		(1U << 0)
#define DSTRACE_MOMENT_F_READABLE	(1U << 1)	/* @address is */
#define DSTRACE_MOMENT_F_UNREADABLE	(1U << 2)
#define DSTRACE_MOMENT_F_STACK		(1U << 3)	/* the latest copy of a stack is its own */
#define DSTRACE_MOMENT_F_NESTED		(1U << 4)	/* the task has another PID namespace */

/* AX, BX, CX, DX, SI, DI, BP, SP, IP, FLAGS, then R8 to R15. */
#define DSTRACE_MOMENT_REGISTERS	18

/* The most that is copied of a stack: the thread's own, or one whose top is not known. */
#define DSTRACE_MAX_STACK_COPY		(16 << 20)
#define DSTRACE_MAX_FOREIGN_COPY	(256 << 10)
/* Some programs fault all the time. After so many faults, a thread copies only so much. */
#define DSTRACE_RARE_FAULTS		2
#define DSTRACE_MAX_FAULT_COPY		(8 << 10)

/* The state of the thread in user mode. */
struct dstrace_log_moment {
	struct dstrace_log_header header;
	__u32 occasion;			/* enum dstrace_occasion */
	__u32 flags;			/* DSTRACE_MOMENT_F_* */
	__s32 signal;			/* or 0 */
	__s32 code;			/* its si_code */
	__aligned_u64 address;		/* its si_addr, if an instruction raised it */
	__aligned_u64 faults;		/* how many the thread has had, with this one */
	__s32 status;			/* at an exit, as wait() gives it */
	__u32 byte_count;		/* of @bytes */
	__aligned_u64 stack_top;	/* of the thread's own stack, or 0 */
	__aligned_u64 call;		/* 1 more than the system call that it is in, or 0 */
	__aligned_u64 arguments[6];
	__aligned_u64 registers[DSTRACE_MOMENT_REGISTERS];
	__u32 register_mask;		/* a bit for each that is known */
	__u8 bytes[20];			/* at IP for SI_KERNEL; in a call, at argument 0 */
};

/*
 * A piece of the copy of a stack, for a moment that is to come. The pieces come in rising order:
 * those of the stack in use, and then those of the one that a signal interrupted.
 */
struct dstrace_log_stack {
	struct dstrace_log_header header;
	__aligned_u64 address;
	__u32 occasion;			/* of that moment */
	__u32 index;			/* 0 begins a new copy */
	__u8 bytes[];			/* at most 4096 */
};

enum dstrace_look_step {
	DSTRACE_LOOK_PEEK	= 0,	/* fill in @moment, if the task is on no CPU */
	DSTRACE_LOOK_ASK	= 1,	/* have it log a moment and its stack, when it runs */
	DSTRACE_LOOK_WITHDRAW	= 2,	/* take that back, if it has not begun */
};

/* For a tracer with DSTRACE_F_MOMENTS. No step wakes the task, and each can get EAGAIN. */
struct dstrace_ioc_look {
	__u32 size;
	__u32 id;			/* in */
	__u32 step;			/* in: enum dstrace_look_step */
	__u32 reserved;
	struct dstrace_log_moment moment;
};

#endif /* _UAPI_LINUX_DSTRACE_H */

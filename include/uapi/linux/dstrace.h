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
#define DSTRACE_MIN_RING_SIZE	8192
#define DSTRACE_MAX_RING_SIZE	(1 << 30)
#define DSTRACE_MIN_PERIOD_US	1000

enum dstrace_unit {
	DSTRACE_UNIT_NONE	= 0,	/* no hardware: only the log is written */
	DSTRACE_UNIT_BTS	= 1,
};

/* The data ring of a BTS tracer holds these. */
struct dstrace_bts_record {
	__u64 from;
	__u64 to;
	__u64 flags;
};

enum dstrace_unit_state {
	DSTRACE_STATE_ABSENT	= 0,	/* this machine cannot offer it */
	DSTRACE_STATE_UNTESTED	= 1,	/* offered, but ds_selftest could not run */
	DSTRACE_STATE_READY	= 2,
	DSTRACE_STATE_FAILED	= 3,	/* disabled by ds_selftest */
};

#define DSTRACE_INFO_PTI		(1U << 0)	/* page-table isolation is on */
#define DSTRACE_INFO_PAUSE_BY_SIGNAL	(1U << 1)	/* tasks wait under SIGSTOP */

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
 * module moves it before it overwrites, so read it again after copying.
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
	DSTRACE_LOG_MARK	= 12,	/* the header alone: it dates a position */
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
};

struct dstrace_log_reason {
	struct dstrace_log_header header;
	__u32 reason;
	__u32 reserved;
	__aligned_u64 value;
};

/* An executable mapping. */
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
	char path[];			/* or "[vdso]"; empty if anonymous */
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

#endif /* _UAPI_LINUX_DSTRACE_H */

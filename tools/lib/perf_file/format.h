/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The layout of perf.data, and of the notes that dstrace adds to it.
 * docs/file-format.md describes how they fit together.
 */
#ifndef DSTRACE_PERF_FILE_FORMAT_H
#define DSTRACE_PERF_FILE_FORMAT_H

#include <linux/perf_event.h>
#include <stdint.h>

#include <dstrace/base.h>

#define FILE_MAGIC	   "PERFILE2"
#define SWAPPED_FILE_MAGIC "2ELIFREP" /* from a big-endian machine */
#define PIPE_HEADER_SIZE   16
#define FEATURE_BITS	   256

struct file_section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	char magic[8];
	uint64_t size;
	uint64_t attr_size; /* of a perf_event_attr and the section of its ids */
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	uint64_t features[FEATURE_BITS / 64]; /* after the data comes a section for each */
};

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUID = 9,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_GROUP_DESC = 17,
	FEATURE_AUXTRACE = 18,
	FEATURE_DIR_FORMAT = 24, /* the kernel's records are in other files, beside this one */
	FEATURE_COMPRESSED = 27,
};

static inline bool has_feature(const struct file_header *header, unsigned int bit)
{
	return header->features[bit / 64] >> bit % 64 & 1;
}

/* The records that come from perf itself and not from the kernel. */
enum {
	RECORD_ATTR = 64, /* this and the next two stand in for the header of a pipe */
	RECORD_BUILD_ID = 67,
	RECORD_ROUND = 68,    /* perf may deliver all that came before the previous one */
	RECORD_ID_INDEX = 69, /* a count, then each struct id_index_entry */
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_PADDED = 83, /* the exact size comes first */
	RECORD_TRACING_DATA = 66,      /* a size; that many bytes follow the record */
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_AUXTRACE_ERROR = 72,
	RECORD_TYPE_LIMIT = 128,
};

static inline bool record_is_compressed(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED_PADDED;
}

enum auxtrace_kind {
	AUXTRACE_PT = 1,
	AUXTRACE_BTS = 2,
};

/* The struct of a record or of a note is what follows its header. */

struct comm_record {
	int32_t pid;
	int32_t tid;
	char name[];
};

struct task_record {
	int32_t pid;
	int32_t parent_pid;
	int32_t tid;
	int32_t parent_tid;
	uint64_t time;
};

/* The name follows. */
struct ksymbol_record {
	uint64_t address;
	uint32_t size;
	uint16_t type;
	uint16_t flags;
};

/* In MMAP the path follows at once; in MMAP2, after a struct mmap2_record. */
struct mmap_record {
	int32_t pid;
	int32_t tid;
	uint64_t start;
	uint64_t length;
	uint64_t offset;
};

struct mmap2_record {
	struct mmap_record range;
	union {
		struct {
			uint32_t major;
			uint32_t minor;
			uint64_t inode;
			uint64_t generation;
		};
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			uint8_t build_id_size;
			uint8_t reserved[3];
			uint8_t build_id[20];
		};
	};
	uint32_t prot;
	uint32_t flags;
};

#define PATH_ANONYMOUS "//anon"
#define PATH_VDSO      "[vdso]"
#define PATH_KERNEL    "[kernel.kallsyms]"

/* In the section of FEATURE_BUILD_ID. The path follows. */
struct build_id_record {
	int32_t pid;
	uint8_t build_id[20];
	uint8_t reserved[4];
};

/* Which of perf's buffers has the records with an id. */
struct id_index_entry {
	uint64_t id;
	uint64_t buffer;
	int64_t cpu;
	int64_t tid;
};

/* The old bytes follow, and then the new. */
struct text_poke_record {
	uint64_t address;
	uint16_t old_size;
	uint16_t new_size;
} __attribute__((packed));

struct aux_record {
	uint64_t stream_offset;
	uint64_t size;
	uint64_t flags;
};

struct auxtrace_info_record {
	uint32_t kind;
	uint32_t reserved;
	uint64_t pmu_type;
	uint64_t time_shift;
	uint64_t time_mult;
	uint64_t time_zero;
	uint64_t time_zero_valid;
	union {
		uint64_t snapshot; /* in BTS */
		uint64_t tsc_bit;  /* in PT */
	};
};

/* What follows a struct auxtrace_info_record in PT. */
struct auxtrace_info_pt {
	uint64_t no_compression_bit;
	uint64_t switch_records;
	uint64_t snapshot;
	uint64_t per_cpu;
	uint64_t mtc_bit; /* old versions of perf end before this, or before a later field */
	uint64_t mtc_period_mask;
	uint64_t cpuid_15_ebx;
	uint64_t cpuid_15_eax;
	uint64_t cyc_bit;
	uint64_t nonturbo_ratio;
	uint64_t filter_length;
};

/* The config of a PT event mirrors RTIT_CTL. */
#define PT_CONFIG_CYC		   (1 << 1)
#define PT_CONFIG_MTC		   (1 << 9)
#define PT_CONFIG_TSC		   (1 << 10)
#define PT_CONFIG_NO_COMPRESSION   (1 << 11)
#define PT_CONFIG_MTC_PERIOD_SHIFT 14
#define PT_CONFIG_MTC_PERIOD	   (15 << PT_CONFIG_MTC_PERIOD_SHIFT)
#define PT_CONFIG_FILTERS	   0x111100000000
#define PT_CONFIG_OPTIONS	   0x0f7bde22 /* no filters, but PTW and every period */

/* The trace data follows, and is not counted in the size of the record. */
struct auxtrace_record {
	uint64_t size;
	uint64_t stream_offset;
	uint64_t reference;
	uint32_t queue;
	int32_t tid;
	int32_t cpu;
	uint32_t reserved;
};

/* The first form of it. perf prints it among the branches. */
struct auxtrace_error_record {
	uint32_t type;
	uint32_t code;
	int32_t cpu;
	int32_t pid;
	int32_t tid;
	uint32_t form;
	uint64_t ip;
	char message[64];
};

#define AUXTRACE_ERROR_ITRACE 1
#define BTS_ERROR_LOST	      9

/* Older headers lack these. */
#define BRANCH_COUNTERS	  (1 << 19) /* PERF_SAMPLE_BRANCH_COUNTERS */
#define MISC_FILTERED_OUT (1 << 15) /* PERF_RECORD_MISC_LOST_SAMPLES_BPF */

/* What ends the kernel's kinds of record in our files. */
struct sample_id {
	int32_t pid;
	int32_t tid;
	uint64_t time;
	int32_t cpu;
	uint32_t check; /* see seal.h */
	uint64_t event_id;
};

#define SAMPLE_ID_FIELDS \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* A BTS record in our compressed files, with its header. An empty one is a RECORD_ROUND. */
struct branch_sample {
	struct perf_event_header header;
	uint64_t event_id;
	uint64_t from;
	int32_t pid;
	int32_t tid;
	uint64_t time;
	uint64_t to;
	int32_t cpu;
	uint32_t reserved;
} __attribute__((packed));

/* A PEBS sample in our files. */
struct sample_record {
	uint64_t event_id;
	uint64_t ip;
	int32_t pid;
	int32_t tid;
	uint64_t time;
	uint64_t address;
	int32_t cpu;
	uint32_t reserved;
	uint64_t period;
	uint64_t latency;
	uint64_t data_source;
	uint64_t abi;
	uint64_t registers[18];
};

#define SAMPLE_RECORD_SIZE (sizeof(struct perf_event_header) + sizeof(struct sample_record))
#define SAMPLE_FIELDS                                                                \
	(SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_REGS_INTR)
/* By perf's numbers: all up to the flags, and R8 to R15. */
#define SAMPLE_REGISTERS 0xff03ffULL
#define DATA_SOURCE_UNKNOWN                                                                        \
	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | PERF_MEM_S(LOCK, NA) | \
	 PERF_MEM_S(TLB, NA))

#define TRACE_EVENT_ID 1
#define NOTE_EVENT_ID  0x65636172747364 /* "dstrace" */
#define NOTE_VERSION   1

/* Of a file whose branches are samples, in which a reader of version 1 would find only damage. */
#define NOTE_VERSION_LATEST 2

/*
 * A note is a raw sample of a dummy event. It also carries a counter that stays
 * at zero, because perf drops a sample whose counter has not moved.
 */
struct note {
	uint64_t event_id;
	int32_t pid;
	int32_t tid;
	uint64_t time;
	int32_t cpu;
	uint32_t check; /* see seal.h; 0 in a file that has no checksums */
	uint64_t counter;
	uint64_t counter_id;
	uint32_t raw_size; /* of all that follows */
	uint16_t version;
	uint16_t kind;
};

#define NOTE_FIELDS (SAMPLE_ID_FIELDS | PERF_SAMPLE_READ | PERF_SAMPLE_RAW)

/* A record has a 16-bit size. */
#define NOTE_BYTES_MAX (63 << 10)

enum note_kind {
	NOTE_BEGIN = 1,	  /* struct note_begin */
	NOTE_DATA,	  /* struct note_step; an AUXTRACE record comes next, or samples */
	NOTE_GAP,	  /* struct note_step */
	NOTE_SWITCH,	  /* struct note_step */
	NOTE_TAIL,	  /* the offset of the last step of a chain */
	NOTE_OVERWRITTEN, /* a count of records */
	NOTE_VDSO,	  /* a size, then an ELF image */
	NOTE_KALLSYMS,	  /* a size, then the next part of a zstd stream */
	NOTE_INDEX,	  /* the offset of the previous index note or 0, then offsets of records */
	NOTE_END,	  /* struct note_end */
	NOTE_CODE,	  /* struct note_code */
	NOTE_PT_SETUP,	  /* struct dstrace_pt_setup; follows NOTE_BEGIN */
	NOTE_PEBS_SETUP,  /* struct dstrace_pebs_setup; follows NOTE_BEGIN */

	/* Each of these begins a range of 16 kinds. */
	FIRST_CODE_NOTE = 32,	/* in code_notes.h */
	FIRST_FILE_NOTE = 48,	/* in file_notes.h */
	FIRST_MOMENT_NOTE = 64, /* in moment_notes.h */
};

struct note_begin {
	uint32_t kind;
	uint32_t flags;
	uint32_t cpu_family;
	uint32_t cpu_model;
	uint32_t cpu_stepping;
	uint32_t check; /* of all between the file's header and this note */
};

struct note_step {
	uint64_t previous; /* the offset of this thread's step before; 0 starts a chain */
	uint64_t value;	   /* bytes of data, records lost or ns waited */
	uint32_t reason;   /* of a gap or a switch; in data with a span, how many records it has */
	uint32_t preamble; /* bytes of the chunk, before the data, that are for perf alone */
};

/* May follow a struct note_step. The span is what comes after the note and belongs to it. */
struct note_span {
	uint32_t size;
	uint32_t check;
};

/* Data goes on from that of the same thread. Each CPU has an idle task, and unknown ones. */
static inline uint64_t stream_key(int32_t tid, int32_t cpu)
{
	return (uint32_t)tid | (tid > 0 ? 0 : (uint64_t)(cpu + 1U) << 32);
}

struct note_end {
	uint64_t offset; /* its own */
	uint64_t last_index;
};

#define END_NOTE_SIZE \
	(sizeof(struct perf_event_header) + sizeof(struct note) + sizeof(struct note_end))

#endif

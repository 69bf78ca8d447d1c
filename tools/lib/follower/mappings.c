// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>

#include "base/procfs.h"
#include "follower/aux.h"
#include "follower/clock.h"
#include "follower/mappings.h"
#include "follower/report.h"
#include "follower/rewrites.h"

/*
 * How long to wait for a running thread's PERF_RECORD_AUX. Its pacer forces one, unless it is in
 * the kernel.
 */
#define HANDOVER_TIMEOUT_NS 200000000

#define VCPU_FILE "anon_inode:kvm-vcpu"

struct mmap_body {
	uint32_t pid, tid;
	uint64_t start, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t prot, flags;
	char path[];
};

/* The pages of the mapping that is being taken, read as soon as it was seen. */
static struct {
	const struct queued *record;
	ARRAY(struct code_record) pages;
} copy;

static struct dstrace_writer_mapping mapping_of(const struct queued *record)
{
	const struct mmap_body *body = (const void *)record->body;

	return (struct dstrace_writer_mapping){
		.start = body->start,
		.length = body->length,
		.offset = body->inode ? body->offset : 0,
		.major = body->major,
		.minor = body->minor,
		.inode = body->inode,
		.prot = body->prot,
		.flags = body->flags & MAP_SHARED ? MAP_SHARED : MAP_PRIVATE,
		.path = strcmp(body->path, "//anon") != 0 ? body->path : "",
	};
}

/* With user mode alone PT does not mark a guest's branches, and any thread may run the guest. */
static bool brings_guest(const struct dstrace_writer_mapping *mapping)
{
	return follower.driver->traces_guests &&
	       !strncmp(mapping->path, VCPU_FILE, strlen(VCPU_FILE));
}

static bool has_code_to_save(const struct dstrace_writer_mapping *mapping)
{
	return saves_code() && (mapping->prot & PROT_EXEC) && mapping_is_fileless(mapping) &&
	       !mapping_is_writable(mapping);
}

static int copy_page(uint64_t address, const char page[CODE_PAGE_SIZE],
		     void *unused __attribute__((unused)))
{
	struct code_record record = { .address = address };

	memcpy(record.bytes, page, sizeof(record.bytes));
	must_add(&copy.pages, record);
	return 0;
}

static void copy_code(const struct task *task, const struct dstrace_writer_mapping *mapping)
{
	copy.record = NULL;
	copy.pages.count = 0;
	if (has_code_to_save(mapping))
		visit_pages(task->tid, mapping, copy_page, NULL);
}

static void discard_pages(uint64_t start, uint64_t length)
{
	for (size_t i = copy.pages.count; i--;) {
		if (copy.pages.at[i].address - start < length)
			copy.pages.at[i] = copy.pages.at[--copy.pages.count];
	}
}

/* The task has run on since @record. A page that it may have changed by now is not kept. */
static void check_copy(const struct queued *record)
{
	const struct queued *later;

	queue_collect();
	for (size_t i = 0; (later = queue_peek(i)); i++) {
		struct dstrace_writer_mapping mapping;

		if (later == record || !later->is_sideband ||
		    later->task->process != record->task->process)
			continue;
		if (later->header.type == PERF_RECORD_LOST ||
		    (later->header.type == PERF_RECORD_COMM &&
		     (later->header.misc & PERF_RECORD_MISC_COMM_EXEC)))
			copy.pages.count = 0;
		if (later->header.type != PERF_RECORD_MMAP2)
			continue;
		mapping = mapping_of(later);
		if (!has_code_to_save(&mapping))
			discard_pages(mapping.start, mapping.length);
	}
}

/* Never NULL, so that a table can hold it. */
static void *checksum(const char page[CODE_PAGE_SIZE])
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (void *)(uintptr_t)(crc32(0, (const Bytef *)page, CODE_PAGE_SIZE) | 1);
}

/* Whether code that may have run differs from the copy, or is known only on one side. */
static bool copy_differs(const struct process *process,
			 const struct dstrace_writer_mapping *mapping)
{
	size_t saved = 0;

	if (!mapping_is_fileless(mapping))
		return false;
	for (size_t i = 0; i < process->checksums.room; i++)
		saved += process->checksums.slots[i].value &&
			 process->checksums.slots[i].key - mapping->start < mapping->length;
	for (size_t i = 0; i < copy.pages.count; i++) {
		const struct code_record *page = &copy.pages.at[i];

		if (table_get(&process->checksums, page->address) == checksum(page->bytes))
			saved--;
		else if (process_had_code_at(process, page->address))
			return true;
	}
	return saved;
}

static void add_mapping(struct task *task, const struct dstrace_writer_mapping *mapping, bool log)
{
	struct process *process = task->process;
	bool is_code = mapping->prot & PROT_EXEC;

	process->has_guest |= brings_guest(mapping);
	if (is_code)
		need(process_add(process, mapping) ? process : NULL);
	if (log && (is_code || (follower.request.flags & DSTRACE_F_DATA_MAPS)))
		report_mapping(task, mapping);
	rewrites_map(task, mapping);
	for (size_t i = 0; i < copy.pages.count; i++) {
		const struct code_record *page = &copy.pages.at[i];

		need(table_put(&process->checksums, page->address, checksum(page->bytes)) ? process
											  : NULL);
		if (log)
			report_page(task, page->address, page->bytes);
	}
}

/*
 * The first queued record after which all that @task ran before the mapping is in its AUX buffer.
 */
static const struct queued *find_handover(const struct task *task)
{
	const struct queued *record;

	for (size_t i = 0; (record = queue_peek(i)); i++) {
		if (record->task != task || record->is_sideband)
			continue;
		if (record->header.type == PERF_RECORD_AUX)
			return record;
		if (record->header.type == PERF_RECORD_SWITCH)
			return record->next && record->next->header.type == PERF_RECORD_AUX
				       ? record->next
				       : record;
	}
	return NULL;
}

static bool runs_in(const struct task *task, const struct process *process)
{
	return task->process == process && task->id && task->on_cpu && !task->muted &&
	       !task->cut_off;
}

/* Separates the trace of each running thread that came before @mapping. False if it is too soon. */
static bool split_traces(const struct process *process,
			 const struct dstrace_writer_mapping *mapping, uint32_t reason)
{
	bool may_wait = !follower.ending && clock_now() < follower.time + HANDOVER_TIMEOUT_NS;

	for (size_t i = 0; may_wait && i < follower.tasks.count; i++) {
		if (runs_in(follower.tasks.at[i], process) && !find_handover(follower.tasks.at[i]))
			return false;
	}
	for (size_t i = 0; i < follower.tasks.count; i++) {
		struct task *task = follower.tasks.at[i];
		const struct queued *handover = runs_in(task, process) ? find_handover(task) : NULL;

		if (handover && handover->header.type == PERF_RECORD_AUX)
			aux_split(task, (const void *)handover->body, mapping, reason);
		else if (!handover && runs_in(task, process))
			aux_restart(task, reason);
		if (task->process == process && task->id && reason == GAP_GUEST)
			aux_mute(task, reason);
	}
	return true;
}

bool mappings_take(const struct queued *record)
{
	struct dstrace_writer_mapping mapping = mapping_of(record);
	const struct process *process = record->task->process;
	bool remaps = false;

	if (copy.record != record) {
		copy_code(record->task, &mapping);
		copy.record = record;
		if (copy.pages.count)
			check_copy(record);
	}
	/* Only AUX data has to be split: each sample has its own time. */
	if ((mapping.prot & PROT_EXEC) && follower.driver->aux)
		remaps = process_is_remapped(process, &mapping, saves_code()) ||
			 copy_differs(process, &mapping);
	if ((remaps || brings_guest(&mapping)) &&
	    !split_traces(process, &mapping, remaps ? GAP_REMAPPED : GAP_GUEST))
		return false;
	copy.record = NULL;
	add_mapping(record->task, &mapping, true);
	return true;
}

struct maps_reading {
	struct task *task;
	bool log;
};

static int read_mapping(const struct dstrace_writer_mapping *mapping, void *argument)
{
	struct maps_reading *reading = argument;

	copy_code(reading->task, mapping);
	add_mapping(reading->task, mapping, reading->log);
	return 0;
}

void mappings_read(struct task *task, bool log)
{
	visit_maps(task->tid, true, read_mapping, &(struct maps_reading){ task, log });
}

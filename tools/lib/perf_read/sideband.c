// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <linux/dstrace.h>
#include <sys/mman.h>

#include "base/error.h"
#include "model/kernel_code.h"
#include "model/moves.h"
#include "perf_read/file_notes.h"
#include "perf_read/sideband.h"

/* These return 0, -EBADMSG or -ENOMEM. */

static int load_comm(struct machine *machine, struct record *record)
{
	struct comm_record comm;

	if (!record_take(record, &comm, sizeof(comm)) || !record_string(record))
		return -EBADMSG;
	if ((record->misc & PERF_RECORD_MISC_COMM_EXEC) &&
	    !(machine_begin_process(machine, record->offset, comm.pid, NULL) &&
	      moves_inherit(machine, comm.pid, -1)))
		return -ENOMEM;
	return machine_name(machine, record->offset, comm.pid, comm.tid, record_string(record))
		       ? 0
		       : -ENOMEM;
}

static int load_fork(struct machine *machine, struct record *record)
{
	const struct dstrace_space *inherited = NULL;
	struct task_record fork;

	if (!record_take(record, &fork, sizeof(fork)))
		return -EBADMSG;
	if (!machine_new_thread(machine, record->offset, fork.pid, fork.tid, fork.parent_tid))
		return -ENOMEM;
	if (fork.pid == fork.parent_pid)
		return 0;
	/* perf makes up a fork for each task that was there before it, and marks it so. */
	if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC))
		inherited = machine_space_at(machine, record->offset, fork.parent_pid);
	return machine_begin_process(machine, record->offset, fork.pid, inherited) &&
			       moves_inherit(machine, fork.pid, inherited ? fork.parent_pid : -1)
		       ? 0
		       : -ENOMEM;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Memory that only looks like a file. A memfd may hold one, so it counts only for its code. */
static bool is_memory(const struct machine *machine, const char *path)
{
	return !strcmp(path, PATH_ANONYMOUS) || starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage") || starts_with(path, "/SYSV") ||
	       (machine->needs_code && starts_with(path, "/memfd:"));
}

static enum object_kind kind_of(const struct machine *machine, const struct record *record,
				const char *path)
{
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		return OBJECT_KERNEL;
	if (!strcmp(path, PATH_VDSO))
		return OBJECT_VDSO;
	return *path == '/' && !is_memory(machine, path) ? OBJECT_FILE : OBJECT_ANONYMOUS;
}

/* perf gives the build id of its own vDSO to the name "[vdso]", whichever was mapped. */
static bool is_other_vdso(const struct dstrace_trace *trace, const struct mapping *mapping)
{
	return trace->foreign && mapping->kind == OBJECT_VDSO && mapping->start <= UINT32_MAX &&
	       sizeof(void *) > sizeof(uint32_t);
}

static int load_mmap(struct dstrace_trace *trace, struct record *record)
{
	struct machine *machine = &trace->machine;
	bool extended = record->type == PERF_RECORD_MMAP2;
	struct mapping mapping = { 0 };
	struct mmap2_record mmap;

	if (!record_take(record, &mmap, extended ? sizeof(mmap) : sizeof(mmap.range)) ||
	    !record_string(record))
		return -EBADMSG;
	mapping.start = mmap.range.start;
	if (__builtin_add_overflow(mmap.range.start, mmap.range.length, &mapping.end))
		mapping.end = UINT64_MAX;
	if (mapping.start == mapping.end)
		return 0;
	mapping.path = record_string(record);
	if (extended)
		mapping.proof = file_notes_proof(trace, record, &mmap);
	mapping.kind = digest_is_set(&mapping.proof.digest)
			       ? OBJECT_FILE
			       : kind_of(machine, record, mapping.path);
	mapping.writable = extended && (mmap.prot & PROT_WRITE);
	mapping.runs = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
	mapping.offset = mapping.kind == OBJECT_FILE ? mmap.range.offset : 0;
	if (mapping.kind == OBJECT_KERNEL && starts_with(mapping.path, PATH_KERNEL))
		mapping.path = "[kernel]";
	else if (!strcmp(mapping.path, PATH_ANONYMOUS))
		mapping.path = "[anonymous]";
	else if (is_other_vdso(trace, &mapping))
		mapping.path = "[vdso32]";
	if (extended && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		build_id_set(&mapping.build_id, mmap.build_id, mmap.build_id_size);
	mapping.unmaps = extended && !mmap.prot && !strcmp(mapping.path, DSTRACE_PATH_UNMAPPED);
	if (trace->foreign && machine->needs_code && mapping.kind == OBJECT_FILE)
		mapping.patched = mapping_may_be_patched(
			machine_space_at(machine, record->offset, mmap.range.pid), &mapping);
	return machine_map(machine, record->offset, mmap.range.pid, &mapping) ? 0 : -ENOMEM;
}

static enum kernel_timing symbol_timing(const struct dstrace_trace *trace)
{
	if (trace->foreign)
		return trace->has_samples && trace->info.timed ? KERNEL_DATED : KERNEL_UNDATED;
	return trace->machine.kernel_copied ? KERNEL_DATED : KERNEL_EARLY;
}

static int load_ksymbol(struct dstrace_trace *trace, struct record *record)
{
	struct ksymbol_record symbol;

	if (!record_take(record, &symbol, sizeof(symbol)) || !record_string(record))
		return -EBADMSG;
	if (symbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		kernel_code_retire(&trace->machine, symbol.address);
	else if (symbol.address + symbol.size > symbol.address &&
		 !kernel_code_name(&trace->machine, record->offset, symbol_timing(trace),
				   symbol.address, symbol.address + symbol.size,
				   record_string(record)))
		return -ENOMEM;
	return 0;
}

int sideband_load(struct dstrace_trace *trace, struct record *record, struct dstrace_error *error)
{
	int err = 0;

	if (record->type == PERF_RECORD_COMM)
		err = load_comm(&trace->machine, record);
	else if (record->type == PERF_RECORD_FORK)
		err = load_fork(&trace->machine, record);
	else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		err = load_mmap(trace, record);
	else if (record->type == PERF_RECORD_KSYMBOL)
		err = load_ksymbol(trace, record);
	if (err == -EBADMSG)
		return records_damaged(&trace->records, record->offset, error);
	return err ? dstrace_no_memory(error) : 0;
}

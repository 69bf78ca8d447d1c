// SPDX-License-Identifier: GPL-2.0
/* Opens the recorder and the writer, then launches the command or attaches to the target. */
#include <errno.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recording_file.h"
#include "recording_start.h"
#include "ring_source.h"

static int save_kernel_symbols(struct recording *recording)
{
	int result = 0;

	if (recording->options.recorder.flags & DSTRACE_TRACE_KERNEL)
		result = dstrace_writer_kernel_symbols(recording->writer, "/", &recording->error);
	if (result != -EPERM)
		return result;
	/* Hidden kernel symbols are worth a warning only if tracing starts. */
	recording->warning = recording->error;
	return 0;
}

static uint64_t hash_bpf_ids(uint64_t hash, enum bpf_cmd next)
{
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	for (; !syscall(SYS_bpf, next, &request, sizeof(request));
	     request.start_id = request.next_id)
		hash = hash * 257 + request.next_id;
	return hash;
}

/* Of modules, and of BPF's programs and links. All but a module's name changes all the time. */
static uint64_t hash_kernel_code(const struct recording *recording)
{
	bool traced = recording->options.recorder.flags & DSTRACE_TRACE_KERNEL;
	FILE *modules = traced ? fopen("/proc/modules", "re") : NULL;
	uint64_t hash = 0;
	char name[64];

	while (modules && fscanf(modules, "%63s%*[^\n]", name) == 1) {
		for (const char *letter = name; *letter; letter++)
			hash = hash * 257 + (unsigned char)*letter;
	}
	if (modules)
		(void)fclose(modules);
	return traced ? hash_bpf_ids(hash_bpf_ids(hash, BPF_PROG_GET_NEXT_ID), BPF_LINK_GET_NEXT_ID)
		      : 0;
}

/* On a traced CPU, mapping the rings and writing them would add to the trace. */
static void leave_traced_cpus(struct recording *recording)
{
	const struct record_options *options = &recording->options;
	cpu_set_t allowed;

	if (!options->cpu_count || sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	recording->original_cpus = allowed;
	for (size_t i = 0; i < options->cpu_count; i++)
		CPU_CLR(options->cpus[i], &allowed);
	/* If every CPU is traced this fails, and we stay where we are. */
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

static void prepare_child(void *context)
{
	struct recording *recording = context;

	if (CPU_COUNT(&recording->original_cpus))
		sched_setaffinity(0, sizeof(recording->original_cpus), &recording->original_cpus);
	supervisor_restore_signals(&recording->supervisor);
}

static int launch(struct recording *recording)
{
	struct dstrace_launch launch = {
		.size = sizeof(launch),
		.argv = recording->options.command,
		.prepare = prepare_child,
		.context = recording,
	};
	int result = dstrace_recorder_launch(recording->recorder, &launch, &recording->error);

	if (!result)
		recording->supervisor.child = launch.pid;
	else if (launch.exec_errno)
		recording->failure_status =
			launch.exec_errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
	return result;
}

int recording_start(struct recording *recording, char **argv)
{
	struct dstrace_error *error = &recording->error;
	struct record_options *options = &recording->options;
	uint64_t loaded = hash_kernel_code(recording);
	int result = ring_source_open(options, &recording->recorder, error);

	leave_traced_cpus(recording);
	result = result ?: recording_file_open(recording, argv);
	if (!result && !recording->backend->needs_code)
		result = save_kernel_symbols(recording);
	if (!result && options->cpu_count)
		result = dstrace_recorder_attach_cpus(recording->recorder, options->cpus,
						      options->cpu_count, recording->writer, error);
	if (!result && options->pid)
		result = dstrace_recorder_attach(recording->recorder, options->pid,
						 recording->writer, error);
	if (!result && options->command)
		result = launch(recording);
	/*
	 * A decoder needs the kernel's code as it is once the module's hooks have patched it.
	 * Others saved the symbols before any ring could fill, and lack only code that has come
	 * since.
	 */
	if (!result && (recording->backend->needs_code || loaded != hash_kernel_code(recording)))
		result = save_kernel_symbols(recording);
	return result ?: dstrace_writer_commit(recording->writer, error);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * dstrace record and dstrace run: each opens a recorder, starts or attaches to what is traced,
 * and writes the recording. run then prints the last branches of it.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <dstrace/files.h>

#include "meter.h"
#include "output_file.h"
#include "record.h"
#include "record_options.h"
#include "ring_source.h"
#include "show/fold.h"
#include "show/show.h"
#include "summary.h"
#include "supervisor.h"

struct recording {
	struct record_options options;
	struct supervisor supervisor;
	struct dstrace_recorder *recorder;
	struct dstrace_writer *writer;
	const struct dstrace_kind_info *backend;
	int file;	     /* the recording; with -o FILE, only once it is finished */
	char name[PATH_MAX]; /* where it is, for messages */
	bool in_tmpdir;
	bool lacked_space;
	struct meter meter;
	int pipe;			       /* with -o -: what was standard output */
	const struct trace_consumer *consumer; /* or NULL */
	int failure_status;
	cpu_set_t original_cpus; /* our affinity at the start; empty if it has not changed */
	struct dstrace_error error;
	struct dstrace_error warning;
};

/*
 * Opens /dev/null on each closed standard stream, so that the recording cannot get descriptor 2
 * and have messages written into it. With O_CLOEXEC, the traced command still finds them closed.
 */
static void occupy_closed_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

/* The library knows nothing of what the descriptor that it has been given is. */
static void advise_on_tmpdir(const struct recording *recording)
{
	if (recording->in_tmpdir)
		cli_message("the trace is kept in %s; set TMPDIR to another folder",
			    output_file_folder());
}

static int open_writer(struct recording *recording, char **argv)
{
	const struct record_options *options = &recording->options;
	struct dstrace_writer_options settings = {
		.size = sizeof(settings),
		.command_line = argv,
		.max_size = options->max_size,
		.compress = options->compress,
	};

	dstrace_recorder_describe(recording->recorder, &settings);
	recording->backend = dstrace_kind_info(settings.kind);
	(void)snprintf(recording->name, sizeof(recording->name), "%s",
		       options->output
			       ?: options->to_stdout ? "standard output"
						     : "the recording");
	if (options->output)
		return dstrace_writer_open(options->output, &settings, &recording->writer,
					   &recording->error);
	recording->file = options->to_stdout ? output_file_reopen(recording->pipe) : -1;
	if (recording->file < 0 && (recording->consumer || options->to_stdout)) {
		recording->file = output_file_temporary(&recording->error);
		if (recording->file < 0)
			return recording->error.code;
		recording->in_tmpdir = true;
	} else if (recording->file < 0) {
		recording->file = memfd_create("dstrace", MFD_CLOEXEC);
	}
	return dstrace_writer_open_fd(recording->file, &settings, &recording->writer,
				      &recording->error);
}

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

/* A hash of the names in /proc/modules. The rest of each line changes all the time. */
static uint64_t hash_modules(const struct recording *recording)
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
	return hash;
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

static int start(struct recording *recording, char **argv)
{
	struct dstrace_error *error = &recording->error;
	struct record_options *options = &recording->options;
	uint64_t modules = hash_modules(recording);
	int result = ring_source_open(options, &recording->recorder, error);

	leave_traced_cpus(recording);
	result = result ?: open_writer(recording, argv);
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
	 * Others saved the symbols before any ring could fill, and lack only a module that has come
	 * since.
	 */
	if (!result && (recording->backend->needs_code || modules != hash_modules(recording)))
		result = save_kernel_symbols(recording);
	return result ?: dstrace_writer_commit(recording->writer, error);
}

static void tell_of_room(struct recording *recording, const struct dstrace_writer_status *file)
{
	bool ended = dstrace_recorder_status(recording->recorder)->no_room;
	bool on_disk = file->limit == DSTRACE_LIMIT_DISK || file->limit == DSTRACE_LIMIT_QUOTA;

	if (!file->limit)
		return;
	if (ended)
		cli_message("stopped tracing, and %s is whole up to there: %s", recording->name,
			    file->limit_reason);
	else if (recording->options.recorder.last)
		cli_message("%s has only the newest part of what was kept: %s", recording->name,
			    file->limit_reason);
	else
		cli_message("%s lacks some of its code or names: %s", recording->name,
			    file->limit_reason);
	if (on_disk)
		advise_on_tmpdir(recording);
	recording->lacked_space = ended && file->limit != DSTRACE_LIMIT_MAX_SIZE;
}

static int finish_file(struct recording *recording, struct dstrace_error *error)
{
	int result = dstrace_writer_finish(recording->writer, error);
	const struct dstrace_writer_status *file = dstrace_writer_status(recording->writer);

	if (file->moved_to)
		cli_message("%s was %s while it was being written; the recording is in %s",
			    recording->name, file->rescued ? "removed or replaced" : "moved",
			    file->moved_to);
	else if (file->rescued)
		cli_message("%s was removed while it was being written, and has been put back",
			    recording->name);
	if (file->moved_to)
		(void)snprintf(recording->name, sizeof(recording->name), "%s", file->moved_to);
	if (error && !result)
		tell_of_room(recording, file);
	/* Whatever is at the path by the time that run reads it, this is what was recorded. */
	if (recording->options.output)
		recording->file = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	return result;
}

static int record_trace(struct recording *recording, char **argv)
{
	struct dstrace_error *error = &recording->error;
	int result = start(recording, argv), finished = 0, closed;
	struct dstrace_error not_kept = DSTRACE_ERROR_INIT;
	bool started = !result;

	if (!result && recording->warning.code)
		cli_message("%s", recording->warning.message);
	if (!result && !recording->options.command)
		cli_message("recording; press Ctrl-C to stop");
	result = result
			 ?: supervisor_pump(&recording->supervisor, recording->recorder,
					    recording->writer, error);
	result = result ?: dstrace_recorder_finish(recording->recorder, recording->writer, error);
	meter_clear(&recording->meter);
	if (recording->writer)
		finished = finish_file(recording, result ? NULL : error);
	if (!result && dstrace_writer_keep_files(recording->writer, &not_kept))
		cli_message("%s", not_kept.message);
	result = result ?: finished;
	closed = dstrace_writer_close(recording->writer, result ? NULL : error);
	/* Standard output may be the file itself. */
	if (!started && recording->options.to_stdout && recording->writer)
		return ftruncate(recording->file, 0) ? -errno : result;
	return result ?: closed;
}

static bool show_last_branches(struct recording *recording)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);
	struct record_options *options = &recording->options;
	struct dstrace_trace *trace;
	bool shown;

	if (dstrace_trace_open_fd(recording->file,
				  options->output ? recording->name : "the flight recording",
				  &trace, &recording->error)) {
		cli_message("%s", recording->error.message);
		return false;
	}
	options->show.final_tid = status->stopped_tid ?: status->fatal_tid ?: recording->supervisor.child;
	if (options->show.format->for_people && !recording->backend->has_samples) {
		options->show.fold = true;
		/* So few branches seldom span two of emulation's times. */
		options->show.hides_times =
			dstrace_trace_info(trace)->flags & DSTRACE_TRACE_EMULATED;
		options->show.last = options->show.lines ? FOLD_WINDOW / 2 : options->show.last;
		options->show.final_stack = status->stopped_tid || status->fatal_signal;
		options->show.final_ip = status->stopped_tid ? 0 : status->fatal_ip;
	}
	shown = show_trace(trace, &options->show, STDERR_FILENO) == EXIT_SUCCESS;
	if (options->show.format->for_people)
		summary_print_crash(status, trace);
	dstrace_trace_close(trace);
	return shown;
}

static bool report_recording(struct recording *recording)
{
	const struct dstrace_recorder_status *status = dstrace_recorder_status(recording->recorder);

	cli_message("wrote %" PRIu64 " %s of %" PRIu64 " %s%s to %s",
		    status->branches ?: status->records,
		    status->branches ? dstrace_kind_info(DSTRACE_TRACE_BTS)->records
				     : recording->backend->records,
		    status->threads, recording->options.cpu_count ? "CPU" : "thread",
		    plural(status->threads, "s"), recording->name);
	if (recording->options.compress && recording->backend->needs_code)
		cli_message("perf cannot read compressed PT; for perf, unpack it with 'zstd -d'");
	return true;
}

static void show_size(void *context)
{
	struct recording *recording = context;

	meter_update(&recording->meter, dstrace_writer_status(recording->writer)->bytes);
}

static void preview(void *context)
{
	struct recording *recording = context;
	struct dstrace_trace *trace;

	if (dstrace_writer_flush(recording->writer, NULL) ||
	    dstrace_trace_open_fd(recording->file, "the recording", &trace, NULL))
		return;
	recording->consumer->preview(recording->consumer->context, trace);
	dstrace_trace_close(trace);
}

static bool pass_to_consumer(struct recording *recording)
{
	struct dstrace_trace *trace;
	bool taken;

	if (dstrace_trace_open_fd(recording->file, "the recording", &trace, &recording->error)) {
		cli_message("%s", recording->error.message);
		return false;
	}
	taken = recording->consumer->finish(recording->consumer->context, trace);
	dstrace_trace_close(trace);
	return taken;
}

static int record_and_finish(int argc, char **argv, bool (*finish)(struct recording *),
			     const struct trace_consumer *consumer)
{
	static struct recording recording = { .error = DSTRACE_ERROR_INIT };
	bool succeeded;
	int status;

	record_options_parse(&recording.options, argc, argv, finish != show_last_branches);
	if (consumer) {
		recording.consumer = consumer;
		recording.options.output = NULL;
		recording.supervisor.tick = consumer->preview ? preview : NULL;
	}
	if (!recording.supervisor.tick && !recording.options.recorder.last &&
	    meter_begin(&recording.meter))
		recording.supervisor.tick = show_size;
	recording.supervisor.context = &recording;
	recording.failure_status = recording.options.command ? EXIT_DSTRACE_FAILED : EXIT_FAILURE;
	recording.pipe = recording.options.to_stdout ? output_file_take_stdout() : 0;
	if (recording.pipe < 0)
		return recording.failure_status;
	occupy_closed_streams();
	if (!supervisor_begin(&recording.supervisor))
		return recording.failure_status;

	succeeded = !record_trace(&recording, argv);
	if (succeeded) {
		succeeded = (!recording.options.to_stdout ||
			     output_file_send(recording.file, recording.pipe,
					      finish != report_recording)) &&
			    finish(&recording);
		summary_print_losses(dstrace_recorder_status(recording.recorder));
	} else {
		cli_message("%s", recording.error.message);
		if (recording.error.code == -ENOSPC || recording.error.code == -EDQUOT)
			advise_on_tmpdir(&recording);
	}

	/* After a failure, or with no more room, the command is still running, and now runs on
	 * untraced. */
	dstrace_recorder_close(recording.recorder);
	status = supervisor_exit_status(&recording.supervisor);
	return succeeded && !recording.lacked_space ? status : recording.failure_status;
}

static int run(int argc, char **argv)
{
	return record_and_finish(argc, argv, show_last_branches, NULL);
}

static int record(int argc, char **argv)
{
	return record_and_finish(argc, argv, report_recording, NULL);
}

int record_for_consumer(int argc, char **argv, const struct trace_consumer *consumer)
{
	return record_and_finish(argc, argv, pass_to_consumer, consumer);
}

#define COMMON_OPTIONS                                                                                \
	"  -b, --backend NAME   auto (the default), pt, bts, pebs, or emu, which needs no hardware\n" \
	"  --stop-on FUNCTION   end the trace when any thread gets there\n"                           \
	"  --range FUNCTION     PT: trace only there; also FUNCTION@FILE or START-END\n"              \
	"  --pt TERMS           PT: settings as perf has them, such as cyc,psb_period=2\n"            \
	"  -e, --event EVENT    PEBS: instructions (the default), branches, loads, stores, rNNNN\n"   \
	"  -c, --count PERIOD   PEBS: sample one event in so many\n"                                  \
	"  --min-latency N      PEBS: only loads that take more than N cycles\n"                      \
	"  --kernel             the kernel's branches too; needs root\n"                              \
	"  --buffer SIZE        the ring of each thread or CPU, such as 64k or 4M\n"                  \
	"  --max-size SIZE      end the trace before the file is larger than this\n"                  \
	"  -z, --compress       compress the recording with zstd\n"

const struct command run_command = {
	.name = "run",
	.summary = "run a command, and print its last branches",
	.help = "Usage: dstrace run [OPTIONS] -- COMMAND [ARGUMENT...]\n"
		"\n"
		"Runs COMMAND under a flight recorder. When it ends, however it ends, prints the\n"
		"last branches of each thread on standard error, and exits with its status.\n"
		"Loops are folded, and after a crash the call stack comes first.\n"
		"\n"
		"  --last N             how many branches of each thread (default: 20 lines)\n"
		"  --format FORMAT      text (the default), raw or json\n"
		"  --switches           also when and why each thread left a CPU and came back\n"
		"  --registers          also the registers of each sample\n"
		"  -o, --output FILE    keep the recording too\n" COMMON_OPTIONS "\n"
		"Examples:\n"
		"  dstrace run -- ./crash\n"
		"  dstrace run --last 200 -o crash.data -- ./server --port 8080\n",
	.run = run,
};

const struct command record_command = {
	.name = "record",
	.summary = "record every branch of a command, a process or CPUs",
	.help = "Usage: dstrace record [OPTIONS] (-- COMMAND [ARGUMENT...] | -p PID | -C CPUS)\n"
		"\n"
		"Records every branch, with threads and children, in a file that 'dstrace show'\n"
		"and perf can read. With -p or -C it ends on Ctrl-C or SIGTERM, and leaves what it\n"
		"traced running. It stops tracing before the disk is full.\n"
		"\n"
		"  -o, --output FILE    default " DEFAULT_RECORDING
		"; an old one becomes FILE.old. With -,\n"
		"                       standard output at the end, and COMMAND's goes to standard error\n"
		"  -p, --pid PID        every thread of a running process\n"
		"  -C, --cpu CPUS       all that runs on CPUs such as 0-3,8, while COMMAND does if\n"
		"                       there is one; with -p (PT), only that process; needs root\n"
		"  --last N             overwrite, and keep at least the last N of each thread\n"
		"  --drain-period MS    how far the file may lag behind (default 10), or off\n" COMMON_OPTIONS
		"\n"
		"Examples:\n"
		"  dstrace record -- ls -l\n"
		"  dstrace record -z --max-size 2G -- ./server\n"
		"  dstrace record --last 100000 -p \"$(pidof server)\"\n"
		"  dstrace record -e loads -c 1000 --min-latency 30 -- ./server\n"
		"  sudo dstrace record -C 0 --kernel -- sleep 1\n",
	.run = record,
};

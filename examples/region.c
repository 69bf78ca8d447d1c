// SPDX-License-Identifier: GPL-2.0
/* Records a region of its own code. Then try: dstrace show -i region.data --calls */
#include <dstrace/recorder.h>
#include <err.h>

static __attribute__((noinline)) int fibonacci(int n) /* NOLINT(misc-no-recursion) */
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(int argc, char **argv)
{
	struct dstrace_recorder_options options = { sizeof(options), .flags = DSTRACE_TRACE_USER };
	struct dstrace_writer_options format = { sizeof(format), .command_line = argv };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_recorder *recorder;
	struct dstrace_writer *writer;

	if (dstrace_recorder_open(&options, &recorder, &error))
		errx(1, "%s", error.message);
	dstrace_recorder_describe(recorder, &format);
	if (dstrace_writer_open("region.data", &format, &writer, &error) ||
	    dstrace_writer_commit(writer, &error) ||
	    dstrace_recorder_attach_self(recorder, writer, &error))
		errx(1, "%s", error.message);
	warnx("the result is %d", fibonacci(argc + 4)); /* the region */
	if (dstrace_recorder_finish(recorder, writer, &error) ||
	    dstrace_writer_close(writer, &error))
		errx(1, "%s", error.message);
	dstrace_recorder_close(recorder);
}

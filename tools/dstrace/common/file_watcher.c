// SPDX-License-Identifier: GPL-2.0
#include "file_watcher.h"
#include "cli.h"
#include "progress.h"

/* Most requests are for files that no server has, and end sooner. */
#define QUIET_MS 1000

static void on_fetch(void *context __attribute__((unused)), const struct dstrace_fetch *fetch)
{
	static bool told;

	if (fetch->has_ended) {
		told = false;
		progress_clear();
		return;
	}
	if (!told && (fetch->url || fetch->milliseconds >= QUIET_MS)) {
		cli_message("fetching %s %s from debuginfod", fetch->what, fetch->path);
		told = true;
	}
	if (told)
		progress_fetching(fetch->bytes, fetch->total_bytes);
}

const struct dstrace_file_watcher file_watcher = { .size = sizeof(file_watcher),
						   .warn = cli_warn_once,
						   .fetching = on_fetch };

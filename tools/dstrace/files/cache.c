// SPDX-License-Identifier: GPL-2.0
/* dstrace cache: lists and prunes the copies of the files that recordings mapped. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <dstrace/files.h>

#include "cache.h"
#include "print/json.h"

/* Enough digits of a key to tell entries apart by eye. */
#define SHOWN_DIGITS 16

static struct output out = { .fd = STDOUT_FILENO };

static double in_mib(uint64_t bytes)
{
	return (double)bytes / (1 << 20);
}

/* The build id, or the digest if there is none. */
static const char *shown_part(const char *key)
{
	const char *rest = key + strspn(key, "0");

	return *rest == '-' ? rest + 1 : key;
}

static void print_entry(void *context, const struct dstrace_cache_entry *entry)
{
	time_t used = entry->used;
	char date[32] = "";
	struct tm parts;

	(void)context;
	if (localtime_r(&used, &parts))
		(void)strftime(date, sizeof(date), "%F %R", &parts);
	output_printf(&out, "%s  %8.1f MiB  %.*s  ", date, in_mib(entry->bytes), SHOWN_DIGITS,
		      shown_part(entry->key));
	print_name(&out, entry->path, escape_for_terminal);
	output_printf(&out, "\n");
}

static void print_entry_as_json(void *context, const struct dstrace_cache_entry *entry)
{
	struct json *json = context;

	json_open(json, NULL, JSON_OBJECT);
	json_string(json, "key", entry->key);
	json_string(json, "path", entry->path);
	json_uint(json, "bytes", entry->bytes);
	json_uint(json, "used", entry->used);
	json_close(json);
}

static void print_totals(const struct dstrace_cache_request *request)
{
	if (!*request->path) {
		output_printf(&out, "The cache is turned off by DSTRACE_CACHE.\n");
		return;
	}
	if (request->prune)
		output_printf(&out, "Removed %" PRIu64 " file%s, %.1f MiB.\n",
			      request->removed_entries, plural(request->removed_entries, "s"),
			      in_mib(request->removed_bytes));
	output_printf(&out, "%" PRIu64 " file%s, %.1f MiB of at most %.0f, in ", request->entries,
		      plural(request->entries, "s"), in_mib(request->bytes),
		      in_mib(request->limit));
	print_name(&out, request->path, escape_for_terminal);
	output_printf(&out, "\n");
}

static void print_totals_as_json(struct json *json, const struct dstrace_cache_request *request)
{
	json_close(json);
	json_string(json, "folder", *request->path ? request->path : NULL);
	json_uint(json, "bytes", request->bytes);
	json_uint(json, "limit", request->limit);
	json_uint(json, "removed_bytes", request->removed_bytes);
	json_end_document(json);
}

/* Returns whether the format is JSON. */
static bool parse_options(int argc, char **argv, struct dstrace_cache_request *request)
{
	enum {
		PRUNE = 256,
		CLEAR,
		FORMAT
	};
	static const struct option known[] = {
		{ "prune", required_argument, NULL, PRUNE },
		{ "clear", no_argument, NULL, CLEAR },
		{ "format", required_argument, NULL, FORMAT },
		{ 0 },
	};
	bool as_json = false;
	int option;

	while ((option = cli_next_option(argc, argv, "", known)) != -1) {
		if (option == FORMAT) {
			as_json = cli_format_is_json(optarg);
			continue;
		}
		request->prune = true;
		request->keep_bytes =
			option == CLEAR || !strcmp(optarg, "0") ? 0 : cli_size("--prune", optarg);
	}
	cli_expect_no_operand(argc, argv,
			      "; it lists the cache, unless --prune SIZE or --clear is given");
	return as_json;
}

static int run(int argc, char **argv)
{
	static struct dstrace_cache_request request = { .size = sizeof(request) };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	bool as_json = parse_options(argc, argv, &request);
	struct json json;

	request.context = &json;
	if (as_json) {
		json_begin_document(&json, &out, JSON_COMPACT);
		json_open(&json, "files", JSON_ARRAY | JSON_LINES);
		request.report = print_entry_as_json;
	} else if (!request.prune) {
		request.report = print_entry;
	}
	if (dstrace_cache_visit(&request, &error)) {
		cli_message("%s", error.message);
		return EXIT_FAILURE;
	}
	if (as_json)
		print_totals_as_json(&json, &request);
	else
		print_totals(&request);
	return output_finish(&out) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command cache_command = {
	.name = "cache",
	.summary = "list or prune the copies of recorded programs",
	.help = "Usage: dstrace cache [--prune SIZE | --clear] [--format FORMAT]\n"
		"\n"
		"Recording keeps a copy of each program and library, so that a recording still has\n"
		"its names after a rebuild. This lists those copies, the last used first.\n"
		"DSTRACE_CACHE names another folder, or is off. DSTRACE_CACHE_SIZE sets the limit.\n"
		"\n"
		"  --prune SIZE       remove the longest unused, until at most SIZE is left\n"
		"  --clear            remove all\n"
		"  --format FORMAT    text (the default) or json\n"
		"\n"
		"Examples:\n"
		"  dstrace cache\n"
		"  dstrace cache --prune 500M\n",
	.run = run,
};

// SPDX-License-Identifier: GPL-2.0
/* dstrace info: what this machine can trace, and why not the rest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dstrace/device.h>
#include <dstrace/recorder.h>

#include "common/array.h"
#include "info.h"
#include "print/json.h"
#include "show/show_format.h"

static const char *const state_names[] = {
	[DSTRACE_BACKEND_ABSENT] = "unavailable",
	[DSTRACE_BACKEND_UNTESTED] = "untested",
	[DSTRACE_BACKEND_READY] = "available",
	[DSTRACE_BACKEND_FAILED] = "disabled",
};

struct backend_report {
	enum dstrace_trace_kind kind;
	const struct dstrace_kind_info *about;
	struct dstrace_backend_info in_module;
	struct dstrace_error no_driver; /* of the kernel's own; tried only if there is no module */
};

/* In each error, the code is 0 if the thing is there. */
struct machine_report {
	struct dstrace_error no_module;
	struct dstrace_machine machine;
	struct backend_report *backends;
	size_t backend_count;
	struct dstrace_error no_emulator;
};

static bool is_usable(enum dstrace_backend_state state)
{
	return state == DSTRACE_BACKEND_READY || state == DSTRACE_BACKEND_UNTESTED;
}

/* Prints the backend's label and a colon, padded to @columns, and a space. */
static void print_label(struct output *out, const struct backend_report *backend, int columns)
{
	int padding = columns - 1 - (int)strlen(backend->about->label);

	output_printf(out, "%s:%*s ", backend->about->label, padding > 0 ? padding : 0, "");
}

static void print_backend(struct output *out, const struct backend_report *backend)
{
	const struct dstrace_backend_info *info = &backend->in_module;
	size_t column = 80;

	print_label(out, backend, 9);
	output_printf(out, "%s%s%s", state_names[info->state], info->reason[0] ? ": " : "",
		      info->reason[0] ? info->reason : ", and passed ds_selftest");
	for (size_t i = 0; i < info->ability_count; i++) {
		const struct dstrace_ability *ability = &info->abilities[i];
		char value[16] = "";

		/* A record format is a number even when it is 0 or 1. */
		if (ability->value > 1 || !strcmp(ability->name, "format"))
			(void)snprintf(value, sizeof(value), ability->value > 9 ? "=%#x" : "=%u",
				       ability->value);
		else if (!ability->value)
			continue;
		if (column > 60) {
			output_printf(out, "\n%9s", "");
			column = 10;
		}
		output_printf(out, " %s%s", ability->name, value);
		column += 1 + strlen(ability->name) + strlen(value);
	}
	if (info->event_count)
		output_printf(out, "\n%9s events:", "");
	for (size_t i = 0; i < info->event_count; i++)
		output_printf(out, " %s (r%04x)", info->events[i].name, info->events[i].value);
	output_printf(out, "\n");
}

static void print_module(struct output *out, const struct machine_report *report)
{
	const struct dstrace_machine *machine = &report->machine;
	struct dstrace_missing_hook hook = { .size = sizeof(hook) };

	output_printf(out, "CPU:      family %u, model 0x%x, stepping %u\n", machine->family,
		      machine->model, machine->stepping);
	output_printf(out, "DS:       %s\n", machine->generation[0] ? machine->generation : "none");
	output_printf(out, "PTI:      %s\n", machine->pti ? "on" : "off");
	for (size_t i = 0; i < report->backend_count; i++)
		print_backend(out, &report->backends[i]);
	for (unsigned int i = 0; !dstrace_get_missing_hook(i, &hook, NULL); i++)
		output_printf(out, "Hook:     %s is missing, and needed for %s\n", hook.name,
			      hook.needed_for);
}

static void print_without_module(struct output *out, const struct machine_report *report)
{
	/* The reason is the same for every backend, so only the first has a line. */
	print_label(out, &report->backends[0], 9);
	output_printf(out, "unavailable: %s\n", report->no_module.message);
	for (size_t i = 0; i < report->backend_count; i++) {
		const struct dstrace_error *no_driver = &report->backends[i].no_driver;

		output_printf(out, "%-9s ", i ? "" : "perf:");
		print_label(out, &report->backends[i], 5);
		output_printf(out, "%s%s\n",
			      no_driver->code ? "unavailable: " : "available, with no module",
			      no_driver->message);
	}
}

static void print_text(struct output *out, const struct machine_report *report)
{
	if (report->no_module.code)
		print_without_module(out, report);
	else
		print_module(out, report);
	if (report->no_emulator.code)
		output_printf(out, "emu:      unavailable: %s\n", report->no_emulator.message);
	else
		output_printf(out, "emu:      available\n");
}

static void write_string_or_null(struct json *json, const char *key, const char *text)
{
	if (*text)
		json_string(json, key, text);
	else
		json_null(json, key);
}

static void write_state(struct json *json, enum dstrace_backend_state state, const char *reason)
{
	json_bool(json, "available", is_usable(state));
	json_string(json, "state", state_names[state]);
	write_string_or_null(json, "reason", reason);
}

static void write_events(struct json *json, const struct dstrace_backend_info *info)
{
	json_open(json, "events", JSON_OBJECT);
	for (size_t i = 0; i < info->event_count; i++) {
		char code[16];

		(void)snprintf(code, sizeof(code), "r%04x", info->events[i].value);
		json_string(json, info->events[i].name, code);
	}
	json_close(json);
}

static void write_backend(struct json *json, const struct machine_report *report,
			  const struct backend_report *backend)
{
	const struct dstrace_backend_info *info = &backend->in_module;

	json_open(json, backend->about->name, JSON_OBJECT);
	write_state(json, info->state,
		    report->no_module.code ? report->no_module.message : info->reason);
	json_open(json, "abilities", JSON_OBJECT);
	for (size_t i = 0; i < info->ability_count; i++)
		json_uint(json, info->abilities[i].name, info->abilities[i].value);
	json_close(json);
	if (backend->about->has_samples)
		write_events(json, info);
	json_close(json);
}

static void write_module(struct json *json, const struct dstrace_machine *machine)
{
	struct dstrace_missing_hook hook = { .size = sizeof(hook) };

	json_open(json, "cpu", JSON_OBJECT);
	json_uint(json, "family", machine->family);
	json_uint(json, "model", machine->model);
	json_uint(json, "stepping", machine->stepping);
	write_string_or_null(json, "generation", machine->generation);
	json_close(json);
	json_bool(json, "pti", machine->pti);
	json_string(json, "pause", "task-work");
	json_open(json, "missing_hooks", JSON_ARRAY);
	for (unsigned int i = 0; !dstrace_get_missing_hook(i, &hook, NULL); i++) {
		json_open(json, NULL, JSON_OBJECT);
		write_string_or_null(json, "name", hook.name);
		write_string_or_null(json, "needed_for", hook.needed_for);
		json_close(json);
	}
	json_close(json);
}

static void write_drivers(struct json *json, const struct machine_report *report)
{
	json_open(json, "perf_event", JSON_OBJECT);
	for (size_t i = 0; i < report->backend_count; i++) {
		const struct backend_report *backend = &report->backends[i];

		json_open(json, backend->about->name, JSON_OBJECT);
		json_bool(json, "available", !backend->no_driver.code);
		write_string_or_null(json, "reason", backend->no_driver.message);
		json_close(json);
	}
	json_close(json);
}

static void print_json(struct output *out, const struct machine_report *report)
{
	struct json json;

	json_begin_document(&json, out, JSON_SPACED);
	json_bool(&json, "module", !report->no_module.code);
	if (report->no_module.code)
		write_drivers(&json, report);
	else
		write_module(&json, &report->machine);
	json_open(&json, "backends", JSON_OBJECT | JSON_LINES);
	for (size_t i = 0; i < report->backend_count; i++)
		write_backend(&json, report, &report->backends[i]);
	json_open(&json, "emu", JSON_OBJECT);
	write_state(&json,
		    report->no_emulator.code ? DSTRACE_BACKEND_ABSENT : DSTRACE_BACKEND_READY,
		    report->no_emulator.message);
	json_close(&json);
	json_close(&json);
	json_end_document(&json);
}

static bool try_driver(enum dstrace_trace_kind kind, struct dstrace_error *error)
{
	struct dstrace_recorder_options options = {
		.size = sizeof(options),
		.kind = kind,
		.flags = DSTRACE_TRACE_USER | DSTRACE_TRACE_PERF_EVENT,
	};
	struct dstrace_recorder *recorder;

	error->size = sizeof(*error);
	if (dstrace_recorder_open(&options, &recorder, error))
		return false;
	dstrace_recorder_close(recorder);
	return true;
}

/* False if there is no memory. */
static bool list_backends(struct machine_report *report)
{
	const struct dstrace_kind_info *about;
	size_t room = 0;

	for (int kind = 1; (about = dstrace_kind_info(kind)); kind++) {
		struct backend_report *backends = array_grow(
			report->backends, &room, report->backend_count, sizeof(*backends));

		if (!backends)
			return false;
		report->backends = backends;
		backends[report->backend_count++] = (struct backend_report){
			.kind = kind,
			.about = about,
			.in_module.size = sizeof(backends->in_module),
		};
	}
	return report->backends;
}

/* Returns whether anything can trace. */
static bool examine_machine(struct machine_report *report)
{
	bool can_trace = false;

	dstrace_get_machine(&report->machine, &report->no_module);
	for (size_t i = 0; i < report->backend_count && !report->no_module.code; i++) {
		struct backend_report *backend = &report->backends[i];

		dstrace_get_backend(backend->kind, &backend->in_module, &report->no_module);
		can_trace |= is_usable(backend->in_module.state);
	}
	for (size_t i = 0; i < report->backend_count && report->no_module.code; i++)
		can_trace |= try_driver(report->backends[i].kind, &report->backends[i].no_driver);
	return !dstrace_check_emulator(&report->no_emulator) || can_trace;
}

/* Returns whether JSON is asked for. */
static bool parse_options(int argc, char **argv)
{
	static const struct option known[] = { { "format", required_argument, NULL, 'f' }, { 0 } };
	const char *format = "text";

	while (cli_next_option(argc, argv, "", known) != -1)
		format = show_format_parse(optarg)->name;
	if (strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
		cli_usage_error("the formats of info are text and json");
	cli_expect_no_operand(argc, argv, "");
	return !strcmp(format, "json");
}

static int run_info(int argc, char **argv)
{
	static struct output out;
	struct machine_report report = {
		.no_module = DSTRACE_ERROR_INIT,
		.no_emulator = DSTRACE_ERROR_INIT,
		.machine.size = sizeof(report.machine),
	};
	bool json = parse_options(argc, argv), can_trace = false;

	out.fd = STDOUT_FILENO;
	if (list_backends(&report)) {
		can_trace = examine_machine(&report);
		(json ? print_json : print_text)(&out, &report);
	} else {
		cli_message("out of memory");
	}
	free(report.backends);
	return output_finish(&out) && can_trace ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command info_command = {
	.name = "info",
	.summary = "tell what this machine can trace, and why not the rest",
	.help = "Usage: dstrace info [--format text|json]\n"
		"\n"
		"Tells what this machine can trace, and why not the rest. Exits with 0 if some\n"
		"backend can trace.\n"
		"\n"
		"Example:\n"
		"  dstrace info --format json | jq .backends.bts.available\n",
	.run = run_info,
};

// SPDX-License-Identifier: GPL-2.0
/* dstrace info: what this machine can trace, and why not the rest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dstrace/device.h>
#include <dstrace/recorder.h>

#include "common/escape.h"
#include "info.h"

static const char *const state_names[] = {
	[DSTRACE_BACKEND_ABSENT] = "unavailable",
	[DSTRACE_BACKEND_UNTESTED] = "untested",
	[DSTRACE_BACKEND_READY] = "available",
	[DSTRACE_BACKEND_FAILED] = "disabled",
};

static const struct {
	enum dstrace_trace_kind kind;
	const char *label;
} units[] = {
	{ DSTRACE_TRACE_BTS, "BTS:" },
	{ DSTRACE_TRACE_PT, "PT:" },
	{ DSTRACE_TRACE_PEBS, "PEBS:" },
};

#define UNITS (sizeof(units) / sizeof(units[0]))

struct facts {
	struct dstrace_error no_module; /* its code is 0 if there is one */
	struct dstrace_machine machine;
	struct dstrace_backend_info units[UNITS];
	struct dstrace_error no_driver[UNITS]; /* of the kernel's own, if there is no module */
	struct dstrace_error no_emulator;
};

static bool is_usable(enum dstrace_backend_state state)
{
	return state == DSTRACE_BACKEND_READY || state == DSTRACE_BACKEND_UNTESTED;
}

static void print_unit_text(const char *label, const struct dstrace_backend_info *unit)
{
	int column = 80;

	printf("%-9s %s%s%s", label, state_names[unit->state], unit->reason[0] ? ": " : "",
	       unit->reason[0] ? unit->reason : ", and passed ds_selftest");
	for (size_t i = 0; i < unit->ability_count; i++) {
		const struct dstrace_ability *ability = &unit->abilities[i];
		/* A record format is a number even when it is 0 or 1. */
		bool number = ability->value > 1 || !strcmp(ability->name, "format");

		if (!ability->value && !number)
			continue;
		if (column > 60)
			column = printf("\n%9s", "");
		column += printf(" %s", ability->name);
		if (number)
			column += printf(ability->value > 9 ? "=%#x" : "=%u", ability->value);
	}
	if (unit->event_count)
		printf("\n%9s events:", "");
	for (size_t i = 0; i < unit->event_count; i++)
		printf(" %s (r%04x)", unit->events[i].name, unit->events[i].value);
	printf("\n");
}

static void print_hardware(const struct facts *facts)
{
	const struct dstrace_machine *machine = &facts->machine;
	struct dstrace_missing_hook hook = { .size = sizeof(hook) };

	printf("CPU:      family %u, model 0x%x, stepping %u\n", machine->family, machine->model,
	       machine->stepping);
	printf("DS:       %s\n", machine->generation[0] ? machine->generation : "none");
	printf("PTI:      %s\n", machine->pti ? "on" : "off");
	for (size_t i = 0; i < UNITS; i++)
		print_unit_text(units[i].label, &facts->units[i]);
	for (unsigned int i = 0; !dstrace_get_missing_hook(i, &hook, NULL); i++)
		printf("Hook:     %s is missing, and needed for %s\n", hook.name, hook.needed_for);
}

static void print_text(const struct facts *facts)
{
	if (facts->no_module.code)
		printf("BTS:      unavailable: %s\n", facts->no_module.message);
	else
		print_hardware(facts);
	for (size_t i = 0; facts->no_module.code && i < UNITS; i++)
		printf("%-9s %-5s %s%s\n", i ? "" : "perf:", units[i].label,
		       facts->no_driver[i].code ? "unavailable: " : "available, with no module",
		       facts->no_driver[i].message);
	if (facts->no_emulator.code)
		printf("emu:      unavailable: %s\n", facts->no_emulator.message);
	else
		printf("emu:      available, for commands that dstrace starts\n");
}

static void print_json_text(const char *key, const char *text)
{
	char escaped[ESCAPED_SIZE(sizeof(((struct dstrace_error *)NULL)->message))];

	*escape_for_json(escaped, text) = '\0';
	printf("\"%s\": %s", key, text[0] ? escaped : "null");
}

static const char *json_bool(bool value)
{
	return value ? "true" : "false";
}

static void print_unit_json(const struct facts *facts, size_t index)
{
	const struct dstrace_backend_info *unit = &facts->units[index];

	printf("    \"%s\": {\"available\": %s, \"state\": \"%s\", ",
	       dstrace_trace_kind_name(units[index].kind), json_bool(is_usable(unit->state)),
	       state_names[unit->state]);
	print_json_text("reason", facts->no_module.code ? facts->no_module.message : unit->reason);
	printf(", \"abilities\": {");
	for (size_t i = 0; i < unit->ability_count; i++)
		printf("%s\"%s\": %u", i ? ", " : "", unit->abilities[i].name,
		       unit->abilities[i].value);
	if (units[index].kind == DSTRACE_TRACE_PEBS)
		printf("}, \"events\": {");
	for (size_t i = 0; i < unit->event_count; i++)
		printf("%s\"%s\": \"r%04x\"", i ? ", " : "", unit->events[i].name,
		       unit->events[i].value);
	printf("}},\n");
}

static void print_missing_hooks_json(void)
{
	struct dstrace_missing_hook hook = { .size = sizeof(hook) };

	printf("  \"missing_hooks\": [");
	for (unsigned int i = 0; !dstrace_get_missing_hook(i, &hook, NULL); i++) {
		printf("%s{", i ? ", " : "");
		print_json_text("name", hook.name);
		printf(", ");
		print_json_text("needed_for", hook.needed_for);
		printf("}");
	}
	printf("],\n");
}

static void print_drivers_json(const struct facts *facts)
{
	printf("  \"perf_event\": {");
	for (size_t i = 0; i < UNITS; i++) {
		printf("%s\"%s\": {\"available\": %s, ", i ? ", " : "",
		       dstrace_trace_kind_name(units[i].kind),
		       json_bool(!facts->no_driver[i].code));
		print_json_text("reason", facts->no_driver[i].message);
		printf("}");
	}
	printf("},\n");
}

static void print_json(const struct facts *facts)
{
	const struct dstrace_machine *machine = &facts->machine;

	printf("{\n  \"version\": " JSON_VERSION ",\n  \"module\": %s,\n",
	       json_bool(!facts->no_module.code));
	if (!facts->no_module.code) {
		printf("  \"cpu\": {\"family\": %u, \"model\": %u, \"stepping\": %u, ",
		       machine->family, machine->model, machine->stepping);
		print_json_text("generation", machine->generation);
		printf("},\n  \"pti\": %s,\n  \"pause\": \"task-work\",\n",
		       json_bool(machine->pti));
		print_missing_hooks_json();
	} else {
		print_drivers_json(facts);
	}
	printf("  \"backends\": {\n");
	for (size_t i = 0; i < UNITS; i++)
		print_unit_json(facts, i);
	printf("    \"emu\": {\"available\": %s, \"state\": \"%s\", ",
	       json_bool(!facts->no_emulator.code),
	       state_names[facts->no_emulator.code ? DSTRACE_BACKEND_ABSENT
						   : DSTRACE_BACKEND_READY]);
	print_json_text("reason", facts->no_emulator.message);
	printf("}\n  }\n}\n");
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

static int run_info(int argc, char **argv)
{
	static const struct option known[] = { { "format", required_argument, NULL, 'f' }, { 0 } };
	struct facts facts = {
		.no_module = DSTRACE_ERROR_INIT,
		.no_emulator = DSTRACE_ERROR_INIT,
		.machine.size = sizeof(facts.machine),
	};
	enum format format = FORMAT_TEXT;
	bool can_trace = false;

	while (cli_next_option(argc, argv, "", known) != -1)
		format = cli_format(optarg);
	if (format == FORMAT_RAW)
		cli_usage_error("the formats of info are text and json");
	cli_expect_no_operand(argc, argv, "");

	dstrace_get_machine(&facts.machine, &facts.no_module);
	for (size_t i = 0; i < UNITS && !facts.no_module.code; i++) {
		facts.units[i].size = sizeof(facts.units[i]);
		dstrace_get_backend(units[i].kind, &facts.units[i], &facts.no_module);
		can_trace |= is_usable(facts.units[i].state);
	}
	for (size_t i = 0; i < UNITS && facts.no_module.code; i++)
		can_trace |= try_driver(units[i].kind, &facts.no_driver[i]);
	can_trace |= !dstrace_check_emulator(&facts.no_emulator);
	(format == FORMAT_JSON ? print_json : print_text)(&facts);
	if (cli_flush_stdout())
		return EXIT_FAILURE;
	return can_trace ? EXIT_SUCCESS : EXIT_FAILURE;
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

// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "data_source.h"
#include "output_samples.h"

#define PLACE_COLUMNS	   56
#define REGISTERS_PER_LINE 4
#define NS_PER_SECOND	   1000000000

static const char *const register_names[DSTRACE_REG_COUNT] = {
	"rax",	  "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp", "rip",
	"rflags", "r8",	 "r9",	"r10", "r11", "r12", "r13", "r14", "r15",
};

struct places {
	const struct label *code;
	const struct dstrace_location *data; /* NULL if there is no data address */
};

static bool find_places(struct printer *printer, const struct dstrace_item *item,
			const struct dstrace_sample *sample, struct places *places)
{
	bool has_data = sample->flags & DSTRACE_SAMPLE_HAS_ADDRESS;

	places->code = labels_find(&printer->labels, item->space, sample->ip);
	places->data = has_data ? dstrace_symbols_find_data(printer->labels.symbols, item->space,
							    sample->address)
				: NULL;
	if (places->code && (places->data || !has_data))
		return true;
	printer->out.failure = ENOMEM;
	return false;
}

static void print_label(struct output *out, const struct label *label)
{
	output_commit(out, mempcpy(output_reserve(out, label->length), label->text, label->length));
}

static uint32_t wanted_registers(const struct printer *printer, const struct dstrace_sample *sample)
{
	return printer->registers ? sample->register_mask : 0;
}

static void print_code_text(struct output *out, const struct dstrace_sample *sample,
			    const struct label *label)
{
	const char *lead = sample->flags & DSTRACE_SAMPLE_EXACT ? "  " : "  before ";
	size_t columns = strlen(lead) + label->columns;
	char address[HEX_ROOM + 1] = "";

	if (!label->location->function && !label->location->has_offset)
		*put_hex(address, sample->ip) = '\0';
	columns += strlen(address);
	output_printf(out, "%s", lead);
	print_label(out, label);
	output_printf(out, "%s%*s ", address,
		      columns < PLACE_COLUMNS ? (int)(PLACE_COLUMNS - columns) : 0, "");
}

static void print_data_text(struct output *out, uint64_t address,
			    const struct dstrace_location *data)
{
	const char *slash = data->object ? strrchr(data->object, '/') : NULL;

	output_printf(out, "  ");
	if (data->function) {
		print_name(out, data->function, escape_for_terminal);
		if (data->function_offset)
			output_printf(out, "+0x%" PRIx64, data->function_offset);
		return;
	}
	print_name(out, slash ? slash + 1 : data->object ?: "??", escape_for_terminal);
	output_printf(out, " 0x%" PRIx64, address);
}

static void print_source_text(struct output *out, uint64_t bits)
{
	struct data_source source = data_source_explain(bits);

	if (source.level)
		output_printf(out, "  %s%s%s%s", source.remote ? "remote " : "", source.level,
			      source.result ? " " : "", source.result ?: "");
	if (source.snoop)
		output_printf(out, ", snoop %s", source.snoop);
	output_printf(out, "%s%s", source.tlb_miss ? ", TLB miss" : "",
		      source.locked ? ", locked" : "");
}

static void print_registers_text(struct output *out, const struct dstrace_sample *sample,
				 uint32_t mask)
{
	for (size_t printed = 0; mask; mask &= mask - 1) {
		int i = __builtin_ctz(mask);

		output_printf(out, "%s%8s %016" PRIx64, printed++ % REGISTERS_PER_LINE ? "" : "\n",
			      register_names[i], sample->registers[i]);
	}
}

void samples_as_text(struct printer *printer, const struct dstrace_item *item)
{
	const struct dstrace_sample *sample = item->samples, *end = sample + item->count;
	struct output *out = &printer->out;
	struct places places;

	for (; sample < end && find_places(printer, item, sample, &places); sample++) {
		if (!(sample->flags & DSTRACE_SAMPLE_EXACT) && !printer->told_of_skid) {
			output_printf(
				out,
				"  (the exact instruction was not recorded: \"before\" names the one that ran next)\n");
			printer->told_of_skid = true;
		}
		print_code_text(out, sample, places.code);
		if (sample->flags & DSTRACE_SAMPLE_TIMED)
			output_printf(out, "%" PRIu64 ".%09" PRIu64 " s  ",
				      sample->time / NS_PER_SECOND, sample->time % NS_PER_SECOND);
		print_name(out, *item->event ? item->event : "sample", escape_for_terminal);
		if (places.data)
			print_data_text(out, sample->address, places.data);
		if (sample->flags & DSTRACE_SAMPLE_HAS_LATENCY)
			output_printf(out, "  %" PRIu64 " cycles", sample->latency);
		print_source_text(out, sample->data_source);
		print_registers_text(out, sample, wanted_registers(printer, sample));
		output_printf(out, "\n");
	}
}

void samples_as_raw(struct printer *printer, const struct dstrace_item *item)
{
	char tid[16];
	size_t length = snprintf(tid, sizeof(tid), "%d ", item->thread->tid);

	for (size_t i = 0; i < item->count; i++) {
		char *to = output_reserve(&printer->out, sizeof(tid) + HEX_ROOM + 1);

		to = put_hex(mempcpy(to, tid, length), item->samples[i].ip);
		output_commit(&printer->out, put_literal(to, "\n"));
	}
}

static void print_member(struct output *out, const char *key, const char *text)
{
	if (!text)
		return;
	output_printf(out, ",\"%s\":", key);
	print_name(out, text, escape_for_json);
}

static void print_data_json(struct output *out, uint64_t address,
			    const struct dstrace_location *data)
{
	output_printf(out, ",\"data\":{\"address\":\"0x%" PRIx64 "\"", address);
	print_member(out, "object", data->object);
	print_member(out, "variable", data->function);
	if (data->function)
		output_printf(out, ",\"variable_offset\":\"0x%" PRIx64 "\"", data->function_offset);
	output_printf(out, "}");
}

static void print_source_json(struct output *out, uint64_t bits)
{
	struct data_source source = data_source_explain(bits);

	output_printf(out, ",\"source\":{\"bits\":\"0x%" PRIx64 "\"", bits);
	print_member(out, "operation", source.operation);
	print_member(out, "level", source.level);
	print_member(out, "result", source.result);
	print_member(out, "snoop", source.snoop);
	output_printf(out, "%s%s%s}", source.remote ? ",\"remote\":true" : "",
		      source.tlb_miss ? ",\"tlb_miss\":true" : "",
		      source.locked ? ",\"locked\":true" : "");
}

static void print_registers_json(struct output *out, const struct dstrace_sample *sample,
				 uint32_t mask)
{
	for (const char *lead = ",\"registers\":{"; mask; lead = ",") {
		int i = __builtin_ctz(mask);

		mask &= mask - 1;
		output_printf(out, "%s\"%s\":\"0x%" PRIx64 "\"%s", lead, register_names[i],
			      sample->registers[i], mask ? "" : "}");
	}
}

void samples_as_json(struct printer *printer, const struct dstrace_item *item)
{
	const struct dstrace_sample *sample = item->samples, *end = sample + item->count;
	struct output *out = &printer->out;
	struct places places;

	for (; sample < end && find_places(printer, item, sample, &places); sample++) {
		output_printf(out, "%s\n{\"type\":\"sample\",\"tid\":%d",
			      sample != item->samples || printer->previous.thread ? "," : "",
			      item->thread->tid);
		if (item->cpu >= 0)
			output_printf(out, ",\"cpu\":%d", item->cpu);
		if (sample->flags & DSTRACE_SAMPLE_TIMED)
			output_printf(out, ",\"time_ns\":%" PRIu64, sample->time);
		print_member(out, "event", *item->event ? item->event : NULL);
		output_printf(out, ",\"exact\":%s,\"at\":{\"address\":\"0x%" PRIx64 "\"",
			      sample->flags & DSTRACE_SAMPLE_EXACT ? "true" : "false", sample->ip);
		print_label(out, places.code);
		output_printf(out, "}");
		if (places.data)
			print_data_json(out, sample->address, places.data);
		if (sample->flags & DSTRACE_SAMPLE_HAS_LATENCY)
			output_printf(out, ",\"latency\":%" PRIu64, sample->latency);
		if (sample->data_source)
			print_source_json(out, sample->data_source);
		print_registers_json(out, sample, wanted_registers(printer, sample));
		output_printf(out, "}");
	}
}

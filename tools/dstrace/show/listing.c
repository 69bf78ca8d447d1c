// SPDX-License-Identifier: GPL-2.0
/* What --source, --asm and --inlined add to a branch in text. */
#include <errno.h>
#include <inttypes.h>

#include "show_state.h"
#include "source_files.h"

/* More than this between two branches means that some are missing. */
#define LONGEST_RUN (64 << 10)

static const char *margin(const struct printer *printer)
{
	return printer->in_loop ? "|     " : "      ";
}

static void print_source(struct show *show, const struct dstrace_location *location)
{
	const char *text = source_files_line(&show->sources, location);
	struct printer *printer = &show->printer;

	output_printf(&printer->out, "%s", margin(printer));
	text_line_number(printer, location->file, location->line);
	if (text && *text) {
		output_printf(&printer->out, "  ");
		print_name(&printer->out, text, escape_for_terminal);
	}
	output_printf(&printer->out, "\n");
}

/* The code from @address up to @last, where that is at hand. */
static void print_run(struct show *show, const struct dstrace_space *space, uint64_t address,
		      uint64_t last)
{
	struct printer *printer = &show->printer;
	const struct dstrace_location *shown = NULL;

	while (address <= last) {
		const struct dstrace_instruction *instruction =
			dstrace_calls_instruction(show->tracker.calls, space, address);
		const struct dstrace_location *location =
			dstrace_symbols_find(printer->labels.symbols, space, address);

		if (!instruction || !location) {
			printer->out.failure = ENOMEM;
			return;
		}
		if (!instruction->length)
			return;
		if (show->options->source && location->file &&
		    (!shown || shown->line != location->line || shown->file != location->file)) {
			print_source(show, location);
			shown = location;
		}
		if (show->options->assembly)
			output_printf(&printer->out, "%s  0x%" PRIx64 "  %s\n", margin(printer),
				      address, instruction->text);
		if (instruction->kind == DSTRACE_INSTRUCTION_JUMP ||
		    instruction->kind == DSTRACE_INSTRUCTION_CALL ||
		    instruction->kind == DSTRACE_INSTRUCTION_RETURN)
			return;
		address += instruction->length;
	}
}

static void print_code(struct show *show, const struct dstrace_item *item,
		       const struct dstrace_branch *branch, uint64_t last_target)
{
	bool resumes = branch->flags & DSTRACE_BRANCH_FROM_HIDDEN;
	uint64_t last = resumes ? branch->to - 1 : branch->from;
	bool known = last_target && last - last_target <= LONGEST_RUN;

	if (branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE || (resumes && !known))
		return;
	if (resumes) {
		struct dstrace_symbols *symbols = show->printer.labels.symbols;
		const struct dstrace_location *a =
			dstrace_symbols_find(symbols, item->space, last_target);
		const struct dstrace_location *b = dstrace_symbols_find(symbols, item->space, last);

		/* How far the thread got before a signal is not in the trace. */
		if (!a || !b || a->function != b->function)
			return;
	}
	print_run(show, item->space, known ? last_target : last, last);
}

static void print_inlined(struct show *show, const char *end, const struct dstrace_space *space,
			  uint64_t address)
{
	struct printer *printer = &show->printer;
	const struct dstrace_inlined *call = printer_inlined(
		printer, dstrace_symbols_find(printer->labels.symbols, space, address));

	for (; call; call = call->outer) {
		output_printf(&printer->out, "%s%s ", margin(printer), end);
		print_name(&printer->out, call->function, escape_for_terminal);
		output_printf(&printer->out, ", inlined%s", call->call_file ? " at " : "");
		if (call->call_file)
			text_line_number(printer, call->call_file, call->call_line);
		output_printf(&printer->out, "\n");
	}
}

void show_branch(struct show *show, const struct dstrace_item *item,
		 const struct dstrace_branch *branch, uint64_t last_target)
{
	const struct show_options *options = show->options;
	struct dstrace_item single = *item;

	single.branches = branch;
	single.count = 1;
	if (options->source || options->assembly) {
		struct dstrace_item heading = *item;

		text_heading(&show->printer, item);
		/* The time goes on the branch's line. */
		heading.time = show->printer.previous.time;
		show_printed(show, &heading);
		print_code(show, item, branch, last_target);
	}
	show_item(show, &single);
	if (options->inlined && options->format == FORMAT_TEXT) {
		print_inlined(show, "from", item->space, branch->from);
		print_inlined(show, "to", item->space, branch->to);
	}
}

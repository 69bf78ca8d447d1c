// SPDX-License-Identifier: GPL-2.0
/* Finds the instructions and source lines that ran between one branch and the next. */
#include <errno.h>

#include "listing.h"
#include "source_files.h"

/* More bytes of code than this between two branches mean that branches are missing. */
#define LONGEST_RUN (64 << 10)

/* Prints the code from @address up to @last, as far as it can be read. */
static void print_run(struct show *show, const struct dstrace_space *space, uint64_t address,
		      uint64_t last)
{
	struct printer *printer = &show->printer;
	const struct listing_ops *ops = show->options->format->listing;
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
		if (!instruction->length) {
			ops->instruction(printer, address,
					 "(the code from here on is not at hand)");
			return;
		}
		if (show->options->source && location->file &&
		    (!shown || shown->line != location->line || shown->file != location->file)) {
			ops->source_line(printer, location,
					 source_files_line(&show->sources, printer->labels.symbols,
							   location));
			shown = location;
		}
		if (show->options->assembly)
			ops->instruction(printer, address, instruction->text);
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

void listing_print_branch(struct show *show, const struct dstrace_item *item,
			  const struct dstrace_branch *branch, uint64_t last_target)
{
	const struct show_options *options = show->options;
	struct dstrace_item single = *item;

	single.branches = branch;
	single.count = 1;
	if (options->source || options->assembly) {
		options->format->listing->begin_code(&show->printer, item);
		print_code(show, item, branch, last_target);
	}
	printer_print_item(&show->printer, &single);
}

// SPDX-License-Identifier: GPL-2.0
/* Passes each item to the format's op for its type, and remembers what has been printed. */
#include "printer.h"

void printer_note_printed(struct printer *printer, const struct dstrace_item *item)
{
	printer->threads[item->thread->index].begun = true;
	printer->previous = *item;
	printer->previous_fiber = printer->fiber;
}

void printer_print_item(struct printer *printer, const struct dstrace_item *item)
{
	struct printed_thread *thread = &printer->threads[item->thread->index];
	const struct show_format *format = printer->options->format;

	switch (item->type) {
	case DSTRACE_ITEM_BRANCHES:
		format->branches(printer, item);
		break;
	case DSTRACE_ITEM_GAP:
		if (item->cause)
			cli_warn_once(NULL, item->cause);
		format->gap(printer, item);
		thread->switched = 0;
		break;
	case DSTRACE_ITEM_SWITCH:
		format->sched(printer, item);
		thread->switched = item->time;
		break;
	case DSTRACE_ITEM_PTWRITE:
		if (format->ptwrite)
			format->ptwrite(printer, item);
		break;
	case DSTRACE_ITEM_SAMPLES:
		format->samples(printer, item);
		break;
	case DSTRACE_ITEM_MOMENT:
		break;
	}
	printer_note_printed(printer, item);
}

const struct dstrace_inlined *printer_inlined(struct printer *printer,
					      const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = NULL;

	if (!location || dstrace_symbols_inlined(printer->labels.symbols, location, &call, NULL))
		printer->out.failure = ENOMEM;
	return call;
}

static const char *const entry_names[] = {
	[DSTRACE_ENTRY_UNSEEN] = "unseen",	 [DSTRACE_ENTRY_CALL] = "call",
	[DSTRACE_ENTRY_JUMP] = "tail-call",	 [DSTRACE_ENTRY_SIGNAL] = "signal",
	[DSTRACE_ENTRY_INTERRUPT] = "interrupt",
};

static const char *const exit_names[] = {
	[DSTRACE_EXIT_RETURN] = "return",
	[DSTRACE_EXIT_UNWOUND] = "unwound",
	[DSTRACE_EXIT_CUT] = "unfinished",
};

const char *printer_entry_name(enum dstrace_entry entry)
{
	return entry_names[entry];
}

const char *printer_exit_name(enum dstrace_exit exit)
{
	return exit_names[exit];
}

// SPDX-License-Identifier: GPL-2.0
/* Looks up a sample's code and data addresses, and names its registers. */
#include "sample.h"

const char *const sample_register_names[DSTRACE_REG_COUNT] = {
	"rax",	  "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp", "rip",
	"rflags", "r8",	 "r9",	"r10", "r11", "r12", "r13", "r14", "r15",
};

bool sample_find_places(struct printer *printer, const struct dstrace_item *item,
			const struct dstrace_sample *sample, struct sample_places *places)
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

uint32_t sample_wanted_registers(const struct printer *printer, const struct dstrace_sample *sample)
{
	return printer->options->registers ? sample->register_mask : 0;
}

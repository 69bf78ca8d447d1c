// SPDX-License-Identifier: GPL-2.0
/* Looks up a sample's code and data addresses, and names its registers and its branches' flags. */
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

const char *sample_branch_type(uint64_t flags)
{
	/* In the order of perf's PERF_BR_*, and then of PERF_BR_NEW_*. */
	static const char *const names[] = {
		NULL,
		"conditional",
		"jump",
		"indirect-jump",
		"call",
		"indirect-call",
		"return",
		"system-call",
		"system-return",
		"conditional-call",
		"conditional-return",
		"exception-return",
		"interrupt",
		"system-error",
		"no-transaction",
		NULL,
		"alignment-fault",
		"data-fault",
		"instruction-fault",
	};
	unsigned int type = dstrace_branch_type(flags);

	return type < sizeof(names) / sizeof(*names) ? names[type] : "other";
}

size_t sample_branch_marks(uint64_t flags, const char *marks[SAMPLE_BRANCH_MARKS])
{
	static const struct {
		uint64_t flag;
		const char *word;
	} known[] = {
		{ DSTRACE_BRANCH_EMPTY, "empty" },
		{ DSTRACE_BRANCH_PREDICTED, "predicted" },
		{ DSTRACE_BRANCH_MISPREDICTED, "mispredicted" },
		{ DSTRACE_BRANCH_WRONG_PATH, "wrong-path" },
		{ DSTRACE_BRANCH_IN_TRANSACTION, "in-transaction" },
		{ DSTRACE_BRANCH_ABORT, "abort" },
	};
	size_t count = 0;

	for (size_t i = 0; i < sizeof(known) / sizeof(*known); i++) {
		if (flags & known[i].flag)
			marks[count++] = known[i].word;
	}
	marks[count] = sample_branch_type(flags);
	return count + !!marks[count];
}

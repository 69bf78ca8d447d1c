/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What is at an address, as far as calls are concerned. Each location is examined once. */
#ifndef DSTRACE_CALLS_SITES_H
#define DSTRACE_CALLS_SITES_H

#include <Zydis/Zydis.h>
#include <dstrace/calls.h>

#include "model/code.h"

#define RECENT_SITE_BITS 13

/* What the name or the code of a function says about it. */
enum role {
	ROLE_NONE,
	ROLE_STUB, /* in the PLT */
	ROLE_RETPOLINE,
	ROLE_RETURN_THUNK,
	ROLE_SETJMP,
	ROLE_UNWINDER,	/* it jumps to the middle of a caller */
	ROLE_RESUMER,	/* it jumps to another stack, and does not save its own */
	ROLE_SCHEDULER, /* its calls run on the stack of the thread, and do not return */
	ROLE_VECTOR,	/* where the CPU enters the kernel for an interrupt */
	ROLE_START,	/* of a program */
};

struct site {
	const struct dstrace_location *location;
	/* Equal within a function and its parts; without a name, within an object. */
	const void *function;
	int32_t displacement; /* of a direct branch, from its end */
	uint8_t length;
	uint8_t kind; /* enum dstrace_instruction_kind */
	uint8_t role;
	uint8_t thunk : 4; /* the role of a nameless or inlined thunk that begins with this call */
	bool direct : 1;
	bool entry : 1;	 /* of a named function */
	bool binds : 1;	 /* it pushes as the lazy part of a PLT does */
	bool relays : 1; /* it has no name, and jumps through memory as a stub does */
};

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

struct recent_site {
	uint64_t address;
	const struct dstrace_space *space;
	struct site site;
};

/* It starts as all zeros. */
struct sites {
	struct dstrace_symbols *symbols;
	struct code *code;
	bool no_memory;
	struct arena arena;
	struct table by_location;
	struct table functions; /* by a hash of the object and the name */
	struct recent_site recent[1 << RECENT_SITE_BITS];
};

/* False if there is no memory. */
bool sites_open(struct sites *sites, struct dstrace_symbols *symbols);

struct site sites_examine(struct sites *sites, const struct dstrace_space *space, uint64_t address);

/* Without memory, this sets @sites->no_memory and gives a site that has no location. */
static inline struct site sites_find(struct sites *sites, const struct dstrace_space *space,
				     uint64_t address)
{
	struct recent_site *recent =
		&sites->recent[(address ^ address >> RECENT_SITE_BITS) % ARRAY_SIZE(sites->recent)];

	if (recent->address != address || recent->space != space || !recent->site.location)
		*recent = (struct recent_site){ address, space,
						sites_examine(sites, space, address) };
	return recent->site;
}

/* @location is any in the same file. False if the code is not at hand. */
bool sites_decode(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		  const struct dstrace_location *location, struct decoded *decoded);

void sites_disassemble(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		       struct dstrace_instruction *instruction);

void sites_close(struct sites *sites);

#endif

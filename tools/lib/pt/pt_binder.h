/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Binding the packets of a segment into statements, each of which says one whole thing about the
 * path or the time. An interrupt, for one, is a FUP, perhaps a PIP and a MODE.Exec, and a TIP.
 *
 * Both decoders read statements, so only this knows which packets may follow which. What says
 * nothing about branches ends here, such as power events and Event Trace, and so do most errata.
 */
#ifndef DSTRACE_PT_PT_BINDER_H
#define DSTRACE_PT_PT_BINDER_H

#include "pt/pt_stream.h"

enum statement_kind {
	SAYS_TIME, /* a TSC, TMA, MTC, CYC or CBR */
	SAYS_PSB,
	SAYS_STATUS, /* the rest of the PSB+; packets flow if it has a source */
	SAYS_BITS,
	SAYS_BRANCH,  /* to its target; with a source, an interrupt */
	SAYS_DISABLE, /* likewise */
	SAYS_ENABLE,
	SAYS_PAGING,
	SAYS_PTWRITE,
	SAYS_STOP,
	SAYS_OVERFLOW,
	SAYS_RESUME, /* at its source, and only times have come since the overflow */
};

struct statement {
	enum statement_kind kind;
	bool has_source;
	bool has_target;
	bool pages;   /* it has a PIP, */
	bool foreign; /* of a machine whose code we do not have */
	bool aborts;  /* a transaction */
	uint8_t bits; /* of the code from its target on; 0 for as before */
	uint64_t source;
	uint64_t target;
	uint64_t payload; /* of its TNT, PTW or timing packet */
};

enum binder_flow {
	FLOW_OFF,
	FLOW_ON,
	FLOW_OVERFLOWED, /* the next packets tell which */
	FLOW_HEADER,
};

/* What the next FUP belongs to. A later one outranks an earlier. */
enum fup_owner {
	FUP_FREE,
	FUP_OF_MODE,
	FUP_OF_ASIDE,
	FUP_OF_PTW,
};

struct binder {
	struct packets packets; /* has the statement's last packet, and whether there is damage */
	const struct pt_hardware *hardware;
	uint64_t last_ip;
	enum binder_flow flow;
	enum fup_owner owner;
	uint8_t bits;	       /* as last stated */
	uint8_t modes;	       /* MODE.Exec packets that wait */
	bool may_align;	       /* a TSC has come, and no TMA since */
	bool has_ratio;	       /* this PSB+ has had its CBR */
	bool looked_ahead;     /* what the PSB+ says depends on packets after it */
	struct statement next; /* as far as it has come */
};

/* @enabled and @bits are as before @segment. */
void binder_begin(struct binder *binder, const struct pt_hardware *hardware,
		  const struct pt_piece *segment, bool enabled, unsigned int bits);

/* False at the end of the segment, or at damage. */
bool binder_next(struct binder *binder, struct statement *statement);

/* Whether no packet waits for a later one. Then a caller may take packets by itself. */
static inline bool binder_is_idle(const struct binder *binder)
{
	return !binder->owner && !binder->modes && !binder->next.has_source &&
	       !binder->next.aborts && !binder->packets.item_size;
}

#endif

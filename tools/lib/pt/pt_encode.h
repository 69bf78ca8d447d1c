/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Turning the journal of a translated thread into Processor Trace, whose TSC counts nanoseconds.
 *
 * The output of each call is sealed: a decoder gives all its branches before it needs a later byte.
 * So the code may change between any two calls.
 */
#ifndef DSTRACE_PT_PT_ENCODE_H
#define DSTRACE_PT_PT_ENCODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PT_ENCODED_MAX (192 << 10)

/* One thread's. It starts as all zeros, and then takes a journal from any event on. */
struct pt_encoding {
	bool was_cut; /* the caller sets it if the first event is not the thread's first */
	bool begun;   /* a PSB has been written */
	bool enabled; /* the thread is not in the kernel */
	bool is_32_bit;
	bool told_32_bit; /* by the last MODE packet */
	bool told_mode;	  /* there has been one since the last PSB */
	bool has_high_bits;
	uint16_t high_bits; /* of the next event */
	uint64_t ip;
	uint64_t last_ip;
	uint64_t time; /* the next event is no earlier; the caller may raise it */
	size_t since_psb;
};

struct pt_encoded {
	size_t events; /* that were taken */
	size_t size;
	uint64_t branches;
};

/* It takes some of @count events, none of which is later than @time. */
struct pt_encoded pt_encode(struct pt_encoding *encoding, const uint64_t *events, size_t count,
			    uint64_t time, uint8_t bytes[PT_ENCODED_MAX]);

/* The trace or the program ends here. Returns the size. What follows is a new stream. */
size_t pt_encode_end(struct pt_encoding *encoding, uint8_t bytes[PT_ENCODED_MAX]);

#endif

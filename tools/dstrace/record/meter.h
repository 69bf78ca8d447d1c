/* SPDX-License-Identifier: GPL-2.0 */
/* The size of a recording and the rate at which it grows, on a terminal. */
#ifndef METER_H
#define METER_H

#include <stdbool.h>
#include <stdint.h>

struct meter {
	uint64_t bytes;
	int64_t time_ms;
	int column; /* where it has been drawn, or 0 */
};

/* False unless standard error is a terminal that can show it. */
bool meter_begin(struct meter *meter);

void meter_update(struct meter *meter, uint64_t bytes);
void meter_clear(struct meter *meter);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The data source of a sample, in words: the level of the memory hierarchy that served it. */
#ifndef DATA_SOURCE_H
#define DATA_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

/* Each word is NULL where the sample does not tell. */
struct data_source {
	const char *operation;
	const char *level;
	const char *result; /* at that level */
	const char *snoop;
	bool remote;
	bool tlb_miss;
	bool locked;
};

/* @bits is a union perf_mem_data_src. */
struct data_source data_source_explain(uint64_t bits);

#endif

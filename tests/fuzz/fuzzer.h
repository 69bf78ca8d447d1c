/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZER_H
#define FUZZER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* For libFuzzer, or for replay.c. Returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) \
	((condition) ? (void)0 : ((void)fprintf(stderr, "false: %s\n", #condition), abort()))

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's harness, for programs of one file. */
#ifndef KSELFTEST_HARNESS_H
#define KSELFTEST_HARNESS_H

#include "common.h"
#include "kselftest_harness.h"

/* An emulated CPU on a busy host can be very slow. A program may ask for more. */
#ifndef SECONDS_PER_TEST
#define SECONDS_PER_TEST 300
#endif
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT SECONDS_PER_TEST

/*
 * The first tracer hooks the kernel and the last unhooks it, which is slow. So
 * the harness's own process keeps one, stopped, while it forks the tests.
 */
static inline int run_tests(int argc, char **argv)
{
	MUST(try_attach(open_device(), plain_request(DSTRACE_F_LOSSLESS, DSTRACE_MIN_RING_SIZE)) >
	     0);
	return test_harness_run(argc, argv);
}

#endif

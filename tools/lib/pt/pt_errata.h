/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The errata of Processor Trace whose workarounds are right only for the CPUs that have them. */
#ifndef DSTRACE_PT_PT_ERRATA_H
#define DSTRACE_PT_PT_ERRATA_H

#include <intel-pt.h>

enum pt_erratum {
	ERRATUM_BDM64 = 1 << 0,	 /* a wrong branch just before a transaction aborts */
	ERRATUM_BDM70 = 1 << 1,	 /* a PSB+ just before a TIP.PGE has a FUP */
	ERRATUM_SKL014 = 1 << 2, /* no address where a direct branch leaves a range */
	ERRATUM_SKZ84 = 1 << 3,	 /* a corrupt TMA in a guest whose TSC is offset or scaled */
};

/* A set of enum pt_erratum. */
unsigned int pt_errata_of(const struct pt_cpu *cpu);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the C and C++ tours share. */
#ifndef TOUR_H
#define TOUR_H

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

#ifdef NO_COLD_PARTS
#define COLD
#else
#define COLD __attribute__((cold))
#endif

extern volatile int sink;
extern void (*volatile other_work)(int round);

void point(void);
COLD void rare(int round);

#endif

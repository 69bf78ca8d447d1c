/* SPDX-License-Identifier: GPL-2.0 */
/* The subject under ptrace. It is stopped between these calls. */
#ifndef SEQUENCES_STEPPER_H
#define SEQUENCES_STEPPER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct stepper {
	pid_t child; /* the subject, or its recorder */
	pid_t pid;
	int signal; /* for it to take when it goes on */
};

enum step {
	STEP_DONE,
	STEP_FAULTED,
	STEP_REFUSED, /* the instruction might block the signal that ends a step */
};

/* Exits with 77 if ptrace or the debug registers are not to be had. */
void stepper_start(struct stepper *stepper, char *const command[], uint64_t watched);
void stepper_run_to_store(struct stepper *stepper);
/* A branch that it takes is printed to @branches, if there is such a file. */
enum step stepper_step(struct stepper *stepper, FILE *branches);
/* It also stops at a store, and at a fault. */
enum step stepper_run_to(struct stepper *stepper, uint64_t address);
uint64_t stepper_address(const struct stepper *stepper);
void stepper_finish(struct stepper *stepper);

#endif

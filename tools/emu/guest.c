// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <string.h>

#include "base/array.h"
#include "guest.h"
#include "guest_process.h"

bool guest_is_64;

/* It is the same for every thread. */
static ptrdiff_t state_offset;

struct tcg_temp *guest_state_temp(void)
{
	return (struct tcg_temp *)(tcg_init_ctx + cpu_env);
}

static struct tcg_temp *find_global(const char *name)
{
	for (struct tcg_temp *temp = guest_state_temp(); temp->name; temp++) {
		if (!strcmp(temp->name, name))
			return temp;
	}
	errx(EXIT_OWN_FAILURE, "dstrace cannot use this QEMU: it has no register %s", name);
}

struct tcg_temp *guest_register_temp(enum guest_register which)
{
	static const char *const names[GUEST_REGISTERS][2] = {
		[GUEST_IP] = { "eip", "rip" },
		[GUEST_SP] = { "esp", "rsp" },
		[GUEST_FLAG_RULE] = { "cc_op", "cc_op" },
		[GUEST_SPARE] = { "bnd0_lb", "bnd0_lb" },
	};
	static struct tcg_temp *temps[GUEST_REGISTERS];

	if (!temps[which])
		temps[which] = find_global(names[which][guest_is_64]);
	return temps[which];
}

void guest_found_state(void *state)
{
	state_offset = (char *)state - (char *)thread_cpu;
}

static void *place_of(enum guest_register which)
{
	return (char *)thread_cpu + state_offset + guest_register_temp(which)->offset;
}

uint64_t guest_read(enum guest_register which)
{
	return guest_is_64 ? *(uint64_t *)place_of(which) : *(uint32_t *)place_of(which);
}

void **guest_spare(void)
{
	return place_of(GUEST_SPARE);
}

char **guest_strings(uint64_t address)
{
	ARRAY(char *) strings = {};

	for (;; address += guest_word_size()) {
		uint64_t pointer = 0;
		char *string;

		/* Linux takes a null list for an empty one. */
		if (address && copy_from_user(&pointer, address, guest_word_size()))
			break;
		string = pointer ? lock_user_string(pointer) : NULL;
		if ((pointer && !string) || !array_add(&strings, string))
			break;
		if (!string)
			return strings.at;
	}
	free(strings.at);
	return NULL;
}

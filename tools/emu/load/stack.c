// SPDX-License-Identifier: GPL-2.0
#include "load/stack.h"
#include "base/libc.h"
#include "base/state.h"

#define TOP_ZEROS    8
#define RANDOM_BYTES 16
#define ALIGNMENT    16UL

static size_t word_size(void)
{
	return space.wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static const char *platform_name(void)
{
	return space.wide ? "x86_64" : "i686";
}

static size_t string_size(uint64_t address)
{
	return strlen((const char *)address) + 1;
}

static size_t find_entry(const struct stack *stack, uint64_t type)
{
	size_t i = 0;

	while (i < stack->auxv_count - 1 && stack->auxv[i].a_type != type)
		i++;
	return i;
}

uint64_t auxv_get(const struct stack *stack, uint64_t type)
{
	return stack->auxv[find_entry(stack, type)].a_un.a_val;
}

void auxv_set(struct stack *stack, uint64_t type, uint64_t value)
{
	Elf64_auxv_t *entry = &stack->auxv[find_entry(stack, type)];

	if (entry->a_type == type)
		entry->a_un.a_val = value;
}

void auxv_remove(struct stack *stack, uint64_t type)
{
	size_t i = find_entry(stack, type);

	if (stack->auxv[i].a_type == type)
		memmove(&stack->auxv[i], &stack->auxv[i + 1],
			(--stack->auxv_count - i) * sizeof(stack->auxv[0]));
}

void auxv_prepend(struct stack *stack, uint64_t type, uint64_t value)
{
	memmove(&stack->auxv[1], &stack->auxv[0], stack->auxv_count++ * sizeof(stack->auxv[0]));
	stack->auxv[0] = (Elf64_auxv_t){ type, { value } };
}

static char *put_word(char *to, uint64_t word)
{
	return mempcpy(to, &word, word_size());
}

size_t auxv_write(void *to, const struct stack *stack)
{
	char *end = to;

	for (size_t i = 0; i < stack->auxv_count; i++)
		end = put_word(put_word(end, stack->auxv[i].a_type), stack->auxv[i].a_un.a_val);
	return end - (char *)to;
}

void stack_read(struct stack *stack, const uint64_t *pointer)
{
	const uint64_t *variables = pointer + pointer[0] + 2;
	const Elf64_auxv_t *auxv;

	*stack = (struct stack){ .pointer = (uint64_t)pointer, .argument_count = pointer[0] };
	while (variables[stack->variable_count])
		stack->variable_count++;
	auxv = (const Elf64_auxv_t *)(variables + stack->variable_count + 1);
	while (auxv->a_type != AT_NULL && stack->auxv_count < MAX_AUXV - 2)
		stack->auxv[stack->auxv_count++] = *auxv++;
	stack->auxv_count++;

	stack->path = auxv_get(stack, AT_EXECFN);
	stack->top = stack->path + string_size(stack->path) + TOP_ZEROS;
	stack->environment = variables[0] ?: stack->path;
	stack->arguments = pointer[1] ?: stack->environment;
	stack->platform = auxv_get(stack, AT_PLATFORM);
	stack->random = auxv_get(stack, AT_RANDOM);
}

/* A script's interpreter gets the script's path in the place of the first argument. */
static uint64_t first_kept_string(const struct stack *old, const struct handover *handover)
{
	return handover->program.words.count && old->argument_count
		       ? old->arguments + string_size(old->arguments)
		       : old->arguments;
}

void stack_plan(struct stack *stack, const struct stack *old, const struct handover *handover,
		bool random)
{
	const struct script_words *words = &handover->program.words;
	size_t path_size = strlen(handover->path) + 1, count;
	uint64_t gap = random ? old->arguments - old->platform - string_size(old->platform) : 0;

	stack->path = stack->top - TOP_ZEROS - path_size;
	stack->environment = stack->path - (old->path - old->environment);
	stack->arguments =
		stack->environment - (old->environment - first_kept_string(old, handover));
	if (words->count) {
		stack->arguments -= words->size + path_size;
		stack->argument_count += words->count + !old->argument_count;
	}
	stack->platform = ((stack->arguments - gap) & -ALIGNMENT) - strlen(platform_name()) - 1;
	stack->random = stack->platform - RANDOM_BYTES;
	count = 3 + stack->argument_count + stack->variable_count + 2 * stack->auxv_count;
	stack->pointer = (stack->random - count * word_size()) & -ALIGNMENT;

	auxv_set(stack, AT_EXECFN, stack->path);
	auxv_set(stack, AT_PLATFORM, stack->platform);
	auxv_set(stack, AT_RANDOM, stack->random);
}

static char *put_addresses(char *to, uint64_t string, size_t count)
{
	for (; count--; string += string_size(string))
		to = put_word(to, string);
	return put_word(to, 0);
}

void stack_write(const struct stack *stack, const struct stack *old,
		 const struct handover *handover)
{
	const struct script_words *words = &handover->program.words;
	uint64_t kept = first_kept_string(old, handover), lowest = stack->pointer;
	size_t path_size = strlen(handover->path) + 1;
	char random[RANDOM_BYTES], *at;

	memcpy(random, (void *)old->random, sizeof(random));
	memmove((char *)stack->path - (old->path - kept), (void *)kept, old->path - kept);
	memcpy((void *)stack->path, handover->path, path_size);
	if (words->count)
		memcpy(mempcpy((void *)stack->arguments, script_words_start(words), words->size),
		       handover->path, path_size);

	if (stack->top == old->top && old->pointer < lowest)
		lowest = old->pointer;
	memset((void *)lowest, 0, stack->arguments - lowest);
	put_text((char *)stack->platform, platform_name());
	memcpy((void *)stack->random, random, sizeof(random));

	at = put_word((char *)stack->pointer, stack->argument_count);
	at = put_addresses(at, stack->arguments, stack->argument_count);
	at = put_addresses(at, stack->environment, stack->variable_count);
	auxv_write(at, stack);
}

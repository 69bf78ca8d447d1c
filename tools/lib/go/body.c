// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stddef.h>
#include <sys/param.h>

#include "go/body.h"

#define MOST_DEPTH 200

/* The word of the module's record that has the address of functions' data moves with releases. */
#define FIRST_DATA_WORD	 38
#define LAST_DATA_WORD	 48
#define FUNCTIONS_TO_TRY 16

/* Which of a function's extras tell of its calls, and the offsets in the record of a call. */
struct layout {
	unsigned int sequence, data;
	unsigned int size, name, site, line;
};

static const struct layout go_1_12 = { 1, 2, .size = 20, .name = 12, .site = 16, .line = 8 };
static const struct layout go_1_13 = { 2, 4, .size = 20, .name = 12, .site = 16, .line = 8 };
static const struct layout go_1_16 = { 2, 3, .size = 20, .name = 12, .site = 16, .line = 8 };
static const struct layout go_1_20 = { 2, 3, .size = 16, .name = 4, .site = 8, .line = 12 };

static struct go_bytes find_calls(const struct go_body *body, const struct layout *layout)
{
	const struct go_memory *memory = body->table->memory;
	struct go_bytes extras = body->function.extras;
	uint64_t at = (uint64_t)body->function.extra_sequences * sizeof(uint32_t);
	uint64_t in_table = body->table->records.size - extras.size;

	if (body->table->version >= GO_1_18)
		return go_bytes_at(memory,
				   body->data + go_number(extras, at + layout->data * 4ULL, 4));
	/* Pointers are aligned. */
	at += -(in_table + at) % memory->word;
	return go_bytes_at(memory, go_number(extras, at + (uint64_t)layout->data * memory->word,
					     memory->word));
}

static int read_call(struct go_body *body, const struct layout *layout, struct go_bytes records,
		     int32_t number)
{
	struct go_bytes record = go_skip(records, (uint64_t)number * layout->size);
	struct go_call *call = &body->calls.at[number];
	int32_t noted = (int32_t)go_number(record, layout->line, 4);
	const struct go_value *outer, *line;

	call->name = go_number(record, layout->name, 4);
	call->site = go_number(record, layout->site, 4);
	outer = go_sequence_at(&body->innermost, call->site);
	line = go_sequence_at(&body->lines, call->site);
	if (!outer || !line || outer->value >= number || noted <= 0 ||
	    !go_table_has_name(body->table, call->name) ||
	    (body->table->version == GO_1_2 && noted != line->value))
		return -EBADMSG;
	call->outer = MAX(outer->value, -1);
	return 0;
}

static int link_calls(struct go_body *body)
{
	for (int32_t i = 0; i < (int32_t)body->calls.count; i++) {
		struct go_call *call = &body->calls.at[i];
		struct go_call *outer = call->outer < 0 ? NULL : &body->calls.at[call->outer];
		int32_t *first = outer ? &outer->first_inner : &body->first_call;

		if (!call->has_code)
			continue;
		call->depth = outer ? outer->depth + 1 : 0;
		if (call->depth == MOST_DEPTH)
			return -EBADMSG;
		call->next = *first;
		*first = i;
	}
	return 0;
}

static int list_calls(struct go_body *body, const struct layout *layout)
{
	const struct go_function *function = &body->function;
	const struct go_call unused = { .outer = -1, .first_inner = -1 };
	int err;

	if (layout->sequence >= function->extra_sequences || layout->data >= function->extra_data)
		return 0;
	err = go_table_sequence(body->table, function,
				go_number(function->extras, layout->sequence * 4ULL, 4),
				&body->innermost);
	for (size_t i = 0; i < body->innermost.count && !err; i++) {
		int32_t number = body->innermost.at[i].value;

		if (number < 0)
			continue;
		/* Each call has an instruction of its own. */
		if ((uint64_t)number >= function->room)
			return -EBADMSG;
		while (body->calls.count <= (size_t)number) {
			if (!array_add(&body->calls, unused))
				return -ENOMEM;
		}
		if (!body->calls.at[number].has_code)
			err = read_call(body, layout, find_calls(body, layout), number);
		body->calls.at[number].has_code = true;
	}
	return err ?: link_calls(body);
}

static void forget_calls(struct go_body *body)
{
	body->innermost.count = body->calls.count = 0;
	body->first_call = -1;
}

static int try_layout(struct go_body *body, const struct layout *layout)
{
	int err = list_calls(body, layout);

	if (err || !body->calls.count)
		forget_calls(body);
	return err;
}

/* The oldest tables do not say which layout they have, if any, so only the right one is sound. */
static int read_calls(struct go_body *body)
{
	int err;

	if (body->table->version != GO_1_2)
		return try_layout(body, body->table->version == GO_1_20 ? &go_1_20 : &go_1_16);
	err = try_layout(body, &go_1_13);
	if (err != -ENOMEM && !body->calls.count)
		err = try_layout(body, &go_1_12);
	return err == -ENOMEM ? err : 0;
}

int go_body_read(struct go_body *body, uint64_t index)
{
	const struct go_function *function = &body->function;
	int err;

	body->size = body->lines.count = 0;
	forget_calls(body);
	if (!go_table_function(body->table, index, &body->function))
		return -EBADMSG;
	err = go_table_sequence(body->table, function, function->file_sequence, &body->files)
		      ?: go_table_sequence(body->table, function, function->line_sequence,
					   &body->lines);
	if (err)
		body->lines.count = 0;
	/* Padding follows the last line. */
	body->size = body->lines.count ? body->lines.at[body->lines.count - 1].end : function->room;
	return err ?: read_calls(body);
}

/* How many of the first functions with inlined calls have sound ones; or -ENOMEM. */
static int count_sound(struct go_body *body)
{
	int tried = 0, sound = 0;

	for (uint64_t i = 0; i < body->table->count && tried < FUNCTIONS_TO_TRY; i++) {
		int err = go_body_read(body, i);

		if (err == -ENOMEM)
			return err;
		tried += err || body->calls.count;
		sound += body->calls.count > 0;
	}
	return sound;
}

int go_body_prepare(struct go_body *body)
{
	const struct go_table *table = body->table;
	uint64_t word = table->memory->word, best = 0;
	int most = 0;

	for (unsigned int i = FIRST_DATA_WORD;
	     table->version >= GO_1_18 && i <= LAST_DATA_WORD && most < FUNCTIONS_TO_TRY; i++) {
		int sound;

		body->data = go_number(table->module, i * word, word);
		sound = count_sound(body);
		if (sound < 0)
			return sound;
		if (sound > most) {
			most = sound;
			best = body->data;
		}
	}
	body->data = best;
	return 0;
}

void go_body_free(struct go_body *body)
{
	free(body->files.at);
	free(body->lines.at);
	free(body->innermost.at);
	free(body->calls.at);
}

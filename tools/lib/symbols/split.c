// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "symbols/split.h"
#include "base/search.h"
#include "plt/segments.h"

/* Functions of one name whose code is searched for one part. */
#define MOST_RIVALS 64

static const char *const part_words[] = { "cold", "warm", "eh", "__part", "org", NULL };
/* ThinLTO adds this to a static function that another unit needs, before or after it is split. */
static const char *const promotion_words[] = { "llvm", NULL };
static const char *const clone_words[] = { "constprop", "isra",	       "part", "lto_priv",
					   "__uniq",	"specialized", "llvm", NULL };

/* A function that is named as the beginning of a part is. */
struct namesake {
	uint64_t hash;
	const struct function *function;
};

typedef ARRAY(struct namesake) namesakes_t;

/* The offset of the first ".WORD" that ends @symbol or has a dot after it; or else its length. */
static size_t find_suffix(const char *symbol, const char *const *words)
{
	for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		size_t length = strcspn(dot + 1, ".");

		/* Rust writes "::" as "..". */
		if (dot == symbol || dot[-1] == '.')
			continue;
		for (const char *const *word = words; *word; word++) {
			if (!strncmp(dot + 1, *word, length) && !(*word)[length])
				return dot - symbol;
		}
	}
	return strlen(symbol);
}

bool is_part_name(const char *symbol)
{
	return symbol[find_suffix(symbol, part_words)];
}

bool is_old_copy(const char *symbol)
{
	return strstr(symbol, ".org.");
}

static size_t key_length(const char *symbol)
{
	size_t part = find_suffix(symbol, part_words), llvm = find_suffix(symbol, promotion_words);

	return part < llvm ? part : llvm;
}

size_t clone_stem_length(const char *symbol)
{
	size_t length = find_suffix(symbol, clone_words);
	const char *number = symbol[length] ? strchr(symbol + length + 1, '.') : NULL;
	const char *dot = strchr(symbol, '.');

	/* clang's LTO tells static functions apart as work and work.3. */
	if (dot && dot > symbol && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
		return dot - symbol;
	/* With no number it is a name of Go's. */
	return number && number[1] >= '0' && number[1] <= '9' ? length : strlen(symbol);
}

static uint64_t hash_key(const char *symbol)
{
	uint64_t hash = 0;

	for (size_t i = key_length(symbol); i--;)
		hash = (hash ^ (unsigned char)symbol[i]) * 0x100000001b3;
	return hash;
}

/* Whether the bytes of @from hold a call or a long jump to somewhere in @to. */
static bool branches_to(Elf *elf, const struct function *from, const struct function *to)
{
	uint64_t size = from->end - from->start;
	const uint8_t *code = from->sized ? segment_bytes(elf, from->start, size) : NULL;
	int32_t displacement;

	for (uint64_t at = 0; code && at + 1 + sizeof(displacement) <= size; at++) {
		if (code[at] != 0xe8 && code[at] != 0xe9 &&
		    !(at && code[at - 1] == 0x0f && code[at] >> 4 == 8))
			continue;
		memcpy(&displacement, code + at + 1, sizeof(displacement));
		if (from->start + at + 1 + sizeof(displacement) + displacement - to->start <
		    to->end - to->start)
			return true;
	}
	return false;
}

/* The higher, the likelier that @part is of @whole. With @elf, their code counts too. */
static int likeness(const struct function *part, const struct function *whole, Elf *elf)
{
	size_t length = strlen(whole->name);

	return 8 * (elf && (branches_to(elf, whole, part) || branches_to(elf, part, whole))) +
	       4 * (whole->unit == part->unit) + 2 * !whole->unit +
	       (!strncmp(whole->name, part->name, length) && part->name[length] == '.');
}

/* NULL if two fit equally well. */
static const struct function *choose(const struct function *part, const struct namesake *first,
				     size_t count, Elf *elf)
{
	const struct function *best = NULL;
	int highest = -1;

	for (size_t i = 0; i < count; i++) {
		int score = likeness(part, first[i].function, elf);

		if (score > highest)
			best = first[i].function;
		else if (score == highest && best && best->start != first[i].function->start)
			best = NULL;
		highest = score > highest ? score : highest;
	}
	return best;
}

static void join(struct function *part, const namesakes_t *namesakes, Elf *elf)
{
	uint64_t hash = hash_key(part->name);
	const struct namesake *last = array_floor(namesakes, hash), *first = last;
	const struct function *whole;
	size_t count;

	if (!last || last->hash != hash)
		return;
	while (first > namesakes->at && first[-1].hash == hash)
		first--;
	count = last + 1 - first;
	whole = choose(part, first, count, NULL);
	if (!whole && count <= MOST_RIVALS)
		whole = choose(part, first, count, elf);
	/* Whichever it is, they have one name. */
	part->whole = (whole ?: first->function)->start;
	part->is_part = true;
	part->whole_in_doubt = !whole;
}

bool functions_join_parts(struct functions *functions, Elf *elf)
{
	struct function *list = functions->list.at;
	namesakes_t namesakes = { 0 };
	struct table wanted = { 0 };
	bool fits = true;

	for (size_t i = 0; fits && i < functions->list.count; i++) {
		if (is_part_name(list[i].name))
			fits = table_put(&wanted, hash_key(list[i].name), &list[i]);
	}
	for (size_t i = 0; fits && wanted.count && i < functions->list.count; i++) {
		struct namesake namesake = { hash_key(list[i].name), &list[i] };

		if (table_get(&wanted, namesake.hash) && !is_part_name(list[i].name))
			fits = array_add(&namesakes, namesake);
	}
	array_sort(&namesakes, compare_keys);
	for (size_t i = 0; fits && namesakes.count && i < functions->list.count; i++) {
		if (list[i].unit != UNIT_OF_GO && is_part_name(list[i].name))
			join(&list[i], &namesakes, elf);
	}
	free(namesakes.at);
	free(wanted.slots);
	return fits;
}

const struct function *functions_whole(const struct functions *functions,
				       const struct function *part)
{
	return (part->is_part ? functions_find(functions, part->whole) : NULL) ?: part;
}

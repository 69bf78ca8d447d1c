// SPDX-License-Identifier: GPL-2.0
/*
 * The fast decoder of PT against libipt, and both against the generator while its trace is true.
 * The input is a struct choices, and then a script.
 *
 * Opening a decoder costs as much as a hundred inputs, so they stay open, and each input gets a
 * new address space. Only some inputs also take the whole way through a recording.
 */
#include <elf.h>

#include "../unit/pt_difference.h"
#include "fuzzer.h"
#include "pt_script.h"

#define SPACES		4096
#define RECORDED_ONE_IN 512

struct choices {
	uint8_t seed;
	uint8_t hardware;
	uint8_t run_size; /* the packets come in runs of its square; 0 for all at once */
	uint8_t cut;	  /* bytes that are missing at the end */
};

enum way {
	LIBIPT,
	TIMED,
	UNTIMED,
	COUNTING,
	WAYS,
};

static struct pt_hardware hardware;
static struct tally tally;
static struct pt_decoder *decoders[WAYS];

static struct pt_state states[WAYS];
static struct outcome outcomes[WAYS];

static void open_decoders(void)
{
	static struct machine machine;
	static struct code *code;

	code = code ? code : code_open(&machine, -1);
	for (enum way way = 0; way < WAYS; way++) {
		struct pt_decoder_options options = { &hardware,
						      code,
						      way == LIBIPT,
						      way <= TIMED,
						      way == COUNTING ? &tally : NULL,
						      false };

		pt_decoder_close(decoders[way]);
		decoders[way] = pt_decoder_open(&options);
		REQUIRE(code && decoders[way]);
	}
}

/* The generator's code, from a file that stays mapped. No cache has seen this view yet. */
static struct code_view map_code(void)
{
	static const Elf64_Ehdr header = { .e_ident = ELFMAG "\2\1\1" };
	static struct dstrace_space spaces[SPACES];
	static char path[32];
	static const struct object object = { .kind = OBJECT_FILE, .path = path };
	static size_t inputs;
	static int fd;
	struct dstrace_space *space = &spaces[inputs++ % SPACES];

	if (!*path) {
		fd = memfd_create("code", 0);
		REQUIRE(write(fd, &header, sizeof(header)) > 0);
		(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	REQUIRE(pwrite(fd, generator.code, sizeof(generator.code), sizeof(header)) > 0);
	if (space == spaces)
		open_decoders();
	*space = (struct dstrace_space){ CODE_BASE, &object, .offset = sizeof(header) };
	return (struct code_view){ .space = space };
}

static void choose_hardware(uint8_t choice)
{
	/* None, and one for each set of errata. */
	static const uint8_t models[] = { 0, 0x3d, 0x5e, 0x55, 0x7e, 0x97, 0x8f, 0x7a };

	hardware = (struct pt_hardware){
		.cpu = { pcv_intel, 6, models[choice % ARRAY_SIZE(models)], 0 },
		.cpuid_15_eax = choice & 8 ? 2 : 0,
		.cpuid_15_ebx = 200,
		.nonturbo_ratio = choice & 8 ? 24 : 0,
		.mtc_period = choice & 16 ? 9 : 3,
		.stops_logged = choice & 32,
		.filtered = choice >> 6 == 3,
	};
}

static void decode(enum way way, const struct code_view *view, struct pt_piece piece, size_t start,
		   size_t end)
{
	static struct pt_batch batch;
	int result;

	piece.bytes += start;
	piece.size = end - start;
	pt_decoder_begin(decoders[way], &states[way], &piece, view, way == COUNTING);
	while ((result = pt_decoder_next(decoders[way], &batch)) > 0) {
		note_branches(&outcomes[way], batch.branches, batch.count, batch.tsc);
		if (batch.loss)
			note_loss(&outcomes[way], batch.loss);
		if (batch.has_ptwrite)
			digest_add(&outcomes[way].items,
				   batch.ptwrite_address + batch.ptwrite_payload);
	}
	REQUIRE(!result);
}

static void decode_in_every_way(const struct code_view *view, struct pt_piece piece)
{
	struct pt_counted counted[AHEAD_PARTS];
	size_t done = 0;

	if (!piece.size)
		return;
	for (enum way way = 0; way < COUNTING; way++)
		decode(way, view, piece, 0, piece.size);
	REQUIRE(!pt_decoder_count_ahead(decoders[COUNTING], &piece, view, counted));
	for (size_t i = 0; i < AHEAD_PARTS; i++) {
		if (!counted[i].end)
			continue;
		decode(COUNTING, view, piece, done, counted[i].start);
		states[COUNTING] = counted[i].state;
		done = counted[i].end;
	}
	decode(COUNTING, view, piece, done, piece.size);
}

static void decode_trace(size_t size, size_t run_size)
{
	struct code_view view = map_code();
	struct pt_stream stream = { 0 };
	struct pt_piece piece;

	memset(states, 0, sizeof(states));
	memset(outcomes, 0, sizeof(outcomes));
	for (size_t at = 0; at < size; at += run_size) {
		REQUIRE(pt_stream_add(&stream, &hardware, generator.bytes + at,
				      size - at < run_size ? size - at : run_size, &piece));
		decode_in_every_way(&view, piece);
	}
	decode_in_every_way(&view, pt_stream_rest(&stream));
	pt_stream_clear(&stream);

	for (enum way way = 0; way < WAYS; way++)
		REQUIRE(!pt_decoder_flush(decoders[way]));
	if (!tally.count)
		return;
	tally_pack(&tally);
	note_edges(&outcomes[COUNTING], tally.slots, tally.count);
	memset(tally.slots, 0, tally.room * sizeof(*tally.slots));
	tally.count = 0;
}

static bool is_chosen_for_recording(const uint8_t *data, size_t size)
{
	uint64_t digest = 0;

	while (size--)
		digest_add(&digest, *data++);
	return (digest >> 32) % RECORDED_ONE_IN == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct script script = { .end = data + size, .g = &generator };
	const struct outcome *wanted = &outcomes[LIBIPT];
	struct outcome recorded;
	struct choices choices;
	size_t length;

	if (size < sizeof(choices))
		return 0;
	memcpy(&choices, data, sizeof(choices));
	script.at = data + sizeof(choices);
	play(&script, choices.seed);
	choose_hardware(choices.hardware);
	length = generator.size - choices.cut % generator.size;
	decode_trace(length, choices.run_size ? choices.run_size * choices.run_size : length);

	if (!script.spoilt && !choices.cut && !hardware.filtered)
		REQUIRE(wanted->branches == generator.digest && !wanted->gap_count);
	for (enum way way = TIMED; way <= UNTIMED; way++) {
		REQUIRE(outcomes[way].branches == wanted->branches);
		REQUIRE(outcomes[way].items == wanted->items);
	}
	REQUIRE(outcomes[TIMED].times == wanted->times);
	REQUIRE(outcomes[COUNTING].edges == wanted->edges);
	REQUIRE(outcomes[COUNTING].gaps == wanted->gaps);
	if (is_chosen_for_recording(data, size))
		REQUIRE(!strcmp(difference(0, length, &recorded), "none"));
	return 0;
}

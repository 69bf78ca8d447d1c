// SPDX-License-Identifier: GPL-2.0
/*
 * libipt-branches PERF_DATA PROGRAM: prints "FROM TO" for each taken branch that libipt finds
 * in stock perf's per-thread recording of a bare program, and "overflow" for each OVF.
 * Any error is fatal. It shares no code with dstrace's decoder.
 */
#include <err.h>
#include <intel-pt.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#define DATA_SECTION_FIELD 40
#define RECORD_AUXTRACE	   71
#define MAX_TRACE	   (64 << 20)

/* Where the linker puts a static program's file, up to the end of its code. */
#define BASE_64 0x400000
#define BASE_32 0x8048000

static uint8_t trace[MAX_TRACE];

static void read_at(FILE *file, uint64_t offset, void *data, size_t size)
{
	if (fseek(file, (long)offset, SEEK_SET) || fread(data, 1, size, file) != size)
		errx(1, "the recording is cut short");
}

static size_t read_trace(const char *path)
{
	FILE *file = fopen(path, "r");
	struct perf_event_header header;
	uint64_t section[2], size;
	size_t total = 0;

	if (!file)
		err(1, "%s", path);
	read_at(file, DATA_SECTION_FIELD, section, sizeof(section));
	for (uint64_t at = section[0]; at < section[0] + section[1]; at += header.size + size) {
		read_at(file, at, &header, sizeof(header));
		size = 0;
		if (header.type == RECORD_AUXTRACE)
			read_at(file, at + sizeof(header), &size, sizeof(size));
		if (!header.size || size > MAX_TRACE - total)
			errx(1, "the recording is damaged or too long");
		read_at(file, at + header.size, trace + total, size);
		total += size;
	}
	fclose(file);
	return total;
}

static int check(int status)
{
	if (status < 0)
		errx(1, "libipt: %s", pt_errstr(pt_errcode(status)));
	return status;
}

static void print_branches(struct pt_insn_decoder *decoder)
{
	int status = check(pt_insn_sync_forward(decoder));
	struct pt_insn last = { 0 }, insn;
	struct pt_event event;

	for (;;) {
		while (status & pts_event_pending) {
			status = check(pt_insn_event(decoder, &event, sizeof(event)));
			if (event.type == ptev_overflow)
				puts("overflow");
			if (event.type == ptev_overflow || event.type == ptev_disabled)
				last.ip = 0;
		}
		status = pt_insn_next(decoder, &insn, sizeof(insn));
		if (status == -pte_eos)
			return;
		check(status);
		if (last.ip && last.iclass != ptic_other &&
		    (last.iclass != ptic_cond_jump || insn.ip != last.ip + last.size))
			printf("0x%lx 0x%lx\n", last.ip, insn.ip);
		last = insn;
	}
}

int main(int argc, char **argv)
{
	struct pt_insn_decoder *decoder;
	struct pt_config config;

	if (argc != 3)
		errx(2, "usage: libipt-branches PERF_DATA PROGRAM");
	pt_config_init(&config);
	config.begin = trace;
	config.end = trace + read_trace(argv[1]);
	decoder = pt_insn_alloc_decoder(&config);
	if (!decoder)
		errx(1, "libipt refuses the trace");
	check(pt_image_add_file(pt_insn_get_image(decoder), argv[2], 0, MAX_TRACE, NULL, BASE_64));
	check(pt_image_add_file(pt_insn_get_image(decoder), argv[2], 0, MAX_TRACE, NULL, BASE_32));
	print_branches(decoder);
	pt_insn_free_decoder(decoder);
	return 0;
}

// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/mman.h>
#include <unistd.h>

#include "backend_pt/pt_self.h"
#include "base/procfs.h"
#include "pt/pt_decoder.h"
#include "pt/pt_runs.h"

#define VDSO "[vdso]"

/*
 * Calls and returns go untraced between inputs, so the CPU's stack of them cannot be
 * relied on. Nothing here needs the time.
 */
#define PT_TERMS "noretcomp,tsc=0"

struct pt_self {
	struct machine machine;
	struct code_view view; /* its position counts the mappings */
	struct code *code;
	struct pt_hardware hardware;
	struct pt_decoder *decoder; /* its caches last from input to input */
	struct pt_stream stream;
	struct pt_state state;
	struct pt_batch batch;
};

static void identify_vdso(struct build_id *id)
{
	size_t size;
	void *image = binary_copy_vdso(&size);
	Elf *elf = image ? binary_open_image(image, size) : NULL;

	if (elf)
		build_id_from_binary(id, elf);
	elf_end(elf);
	free(image);
}

static bool add_mapping(struct pt_self *pt, uint64_t start, uint64_t length, uint64_t offset,
			uint32_t prot, const char *path)
{
	struct mapping mapping = { start, start + length, .kind = OBJECT_ANONYMOUS, .path = path };

	mapping.unmaps = !prot && !strcmp(path, DSTRACE_PATH_UNMAPPED);
	if (*path == '/') {
		mapping.kind = OBJECT_FILE;
		mapping.offset = offset;
		mapping.writable = prot & PROT_WRITE;
		mapping.patched = mapping_may_be_patched(pt->view.space, &mapping);
	} else if (!strcmp(path, VDSO)) {
		mapping.kind = OBJECT_VDSO;
		identify_vdso(&mapping.build_id);
	}
	if (!machine_map(&pt->machine, ++pt->view.position, pt->view.pid, &mapping))
		return false;
	pt->view.space = machine_space_at(&pt->machine, pt->view.position, pt->view.pid);
	return true;
}

static int add_listed(const struct dstrace_writer_mapping *mapping, void *pt)
{
	return !add_mapping(pt, mapping->start, mapping->length, mapping->offset, mapping->prot,
			    mapping->path);
}

static bool take_map(void *pt, const struct dstrace_log_map *map)
{
	return add_mapping(pt, map->start, map->length, map->offset, map->prot, map->path);
}

static void ask(struct dstrace_recorder_options *options)
{
	options->pt_terms = PT_TERMS;
}

static void close_decoder(void *decoder)
{
	struct pt_self *pt = decoder;

	pt_decoder_close(pt->decoder);
	code_close(pt->code);
	pt_stream_clear(&pt->stream);
	machine_clear(&pt->machine);
	free(pt);
}

static void *open_decoder(const struct dstrace_ioc_info *info)
{
	struct pt_self *pt = calloc(1, sizeof(*pt));

	if (!pt)
		return NULL;
	pt->machine.needs_code = true;
	pt->machine.unmapped_advice = "code ran whose mapping is not known. Is /proc mounted?";
	pt->view.pid = getpid();
	pt->hardware.cpu = (struct pt_cpu){ pcv_intel, info->family, info->model, info->stepping };
	pt->code = code_open(&pt->machine, -1);
	if (pt->code && !visit_mappings(gettid(), add_listed, pt))
		pt->decoder = pt_decoder_open(&(struct pt_decoder_options){
			.hardware = &pt->hardware, .code = pt->code, .numbers_runs = true });
	if (pt->decoder)
		return pt;
	close_decoder(pt);
	return NULL;
}

static bool feed(void *decoder, const void *bytes, size_t size)
{
	struct pt_self *pt = decoder;
	struct pt_piece piece;

	if (!pt_stream_add(&pt->stream, &pt->hardware, bytes, size, &piece))
		return false;
	pt_decoder_begin(pt->decoder, &pt->state, &piece, &pt->view, false);
	return true;
}

_Static_assert(RUN_BRANCHES <= SELF_RUN_BRANCHES, "the caller has room for a run");

static size_t expand(const void *decoder, uint32_t number, struct dstrace_branch *branches)
{
	return pt_decoder_expand(decoder, number, branches);
}

static int next(void *decoder, struct self_batch *batch)
{
	struct pt_self *pt = decoder;
	int result = pt_decoder_next(pt->decoder, &pt->batch);
	struct pt_run_list list = pt_decoder_runs(pt->decoder);
	struct self_runs runs = { list.numbers, list.count, list.era, expand, pt->decoder };

	*batch = (struct self_batch){ runs, pt->batch.branches, pt->batch.count, pt->batch.loss,
				      pt->batch.cause };
	return result;
}

/* Decoding goes on at the next PSB. */
static void skip_gap(void *decoder)
{
	struct pt_self *pt = decoder;

	pt_stream_clear(&pt->stream);
	pt->state = (struct pt_state){ 0 };
}

const struct self_decoder_ops pt_self_decoder_ops = {
	ask, open_decoder, take_map, feed, next, skip_gap, close_decoder,
};

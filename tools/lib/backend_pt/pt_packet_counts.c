// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Counting the packets of Processor Trace, which needs none of the code that ran. */
#include "backend_pt/pt_work.h"
#include "base/error.h"

/* After libipt's kinds of packet. */
enum {
	MODE_TSX = ppt_ptw + 1,
	TNT_BITS,
	BAD,
	BYTES,
	COUNTERS,
};

static const struct {
	unsigned int counter;
	const char *name;
} rows[] = {
	{ BYTES, "bytes" },	    { ppt_psb, "PSB" },
	{ ppt_psbend, "PSBEND" },   { ppt_tnt_8, "TNT" },
	{ TNT_BITS, "TNT-bits" },   { ppt_tip, "TIP" },
	{ ppt_tip_pge, "TIP.PGE" }, { ppt_tip_pgd, "TIP.PGD" },
	{ ppt_fup, "FUP" },	    { ppt_pip, "PIP" },
	{ ppt_mode, "MODE.Exec" },  { MODE_TSX, "MODE.TSX" },
	{ ppt_tsc, "TSC" },	    { ppt_tma, "TMA" },
	{ ppt_mtc, "MTC" },	    { ppt_cyc, "CYC" },
	{ ppt_cbr, "CBR" },	    { ppt_ptw, "PTW" },
	{ ppt_vmcs, "VMCS" },	    { ppt_mnt, "MNT" },
	{ ppt_exstop, "EXSTOP" },   { ppt_mwait, "MWAIT" },
	{ ppt_pwre, "PWRE" },	    { ppt_pwrx, "PWRX" },
	{ ppt_stop, "TraceStop" },  { ppt_ovf, "OVF" },
	{ ppt_pad, "PAD" },	    { BAD, "bad" },
};

struct packet_counter {
	struct dstrace_trace *trace;
	struct table streams;
	uint64_t counts[COUNTERS];
};

static void count_packet(uint64_t *counts, const struct pt_packet *packet)
{
	if (packet->type == ppt_tnt_8 || packet->type == ppt_tnt_64) {
		counts[ppt_tnt_8]++;
		counts[TNT_BITS] += packet->payload.tnt.bit_size;
	} else if (packet->type == ppt_mode && packet->payload.mode.leaf == pt_mol_tsx) {
		counts[MODE_TSX]++;
	} else if (packet->type <= ppt_ptw) {
		counts[packet->type]++;
	}
}

/* Those that return bool fail only for lack of memory. */
static bool count_piece(uint64_t *counts, struct pt_piece piece)
{
	while (piece.size) {
		struct packets packets;
		size_t done;

		if (!packets_open(&packets, piece.bytes, piece.size))
			return false;
		while (packets_next(&packets))
			count_packet(counts, &packets.packet);
		packets_close(&packets);
		if (!packets.bad)
			break;
		counts[BAD]++;
		done = packets.end + 1;
		done += psb_first(piece.bytes + done, piece.size - done);
		piece.bytes += done;
		piece.size -= done;
	}
	return true;
}

static bool end_stream(struct packet_counter *packet_counter, struct pt_stream *stream)
{
	bool counted = !stream || count_piece(packet_counter->counts, pt_stream_rest(stream));

	if (stream)
		pt_stream_clear(stream);
	free(stream);
	return counted;
}

static int count_data(struct packet_counter *packet_counter, struct step *step,
		      struct dstrace_error *error)
{
	struct pt_stream *stream = table_get(&packet_counter->streams, step->stream);

	if (!stream) {
		stream = calloc(1, sizeof(*stream));
		if (!stream || !table_put(&packet_counter->streams, step->stream, stream)) {
			free(stream);
			return dstrace_no_memory(error);
		}
	}
	packet_counter->counts[BYTES] += step->data_size;
	while (step->data_size) {
		struct pt_piece piece;
		int err = step_take_piece(packet_counter->trace, step, stream, &piece, error);

		if (err)
			return err;
		if (!count_piece(packet_counter->counts, piece))
			return dstrace_no_memory(error);
	}
	pt_stream_trim(stream);
	return 0;
}

static int count_steps(struct packet_counter *packet_counter, struct dstrace_error *error)
{
	uint64_t place = packet_counter->trace->first_place;
	struct step step;
	int err;

	while ((err = packet_counter->trace->read_step(packet_counter->trace, &place, &step,
						       error)) > 0) {
		if (step_breaks_stream(packet_counter->trace, &step) &&
		    !end_stream(packet_counter, table_take(&packet_counter->streams, step.stream)))
			return dstrace_no_memory(error);
		err = step.data_size ? count_data(packet_counter, &step, error) : 0;
		if (err)
			break;
	}
	return err;
}

int dstrace_trace_count_packets(struct dstrace_trace *trace,
				void (*report)(void *context, const char *name, uint64_t count),
				void *context, struct dstrace_error *error)
{
	struct packet_counter packet_counter = { .trace = trace };
	int err;

	if (trace->info.kind != DSTRACE_TRACE_PT)
		return dstrace_fail(error, -EINVAL,
				    "%s is not Processor Trace, so it has no packets.",
				    trace->records.name);
	err = count_steps(&packet_counter, error);
	for (size_t i = 0; i < packet_counter.streams.room; i++) {
		if (!end_stream(&packet_counter, packet_counter.streams.slots[i].value))
			err = dstrace_no_memory(error);
	}
	free(packet_counter.streams.slots);
	for (size_t i = 0; i < ARRAY_SIZE(rows) && !err; i++)
		report(context, rows[i].name, packet_counter.counts[rows[i].counter]);
	return err;
}

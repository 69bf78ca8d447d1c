// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Counting the packets of Processor Trace, which needs none of the code that ran. */
#include "backend_pt/pt_work.h"
#include "base/error.h"

/* After the kinds of packet. */
enum {
	TNT_BITS = PACKET_KINDS,
	BYTES,
	COUNTERS,
};

static const struct {
	unsigned int counter;
	const char *name;
} rows[] = {
	{ BYTES, "bytes" },	   { PKT_PSB, "PSB" },	      { PKT_PSBEND, "PSBEND" },
	{ PKT_TNT, "TNT" },	   { TNT_BITS, "TNT-bits" },  { PKT_TIP, "TIP" },
	{ PKT_PGE, "TIP.PGE" },	   { PKT_PGD, "TIP.PGD" },    { PKT_FUP, "FUP" },
	{ PKT_PIP, "PIP" },	   { PKT_EXEC, "MODE.Exec" }, { PKT_TSX, "MODE.TSX" },
	{ PKT_TSC, "TSC" },	   { PKT_TMA, "TMA" },	      { PKT_MTC, "MTC" },
	{ PKT_CYC, "CYC" },	   { PKT_CBR, "CBR" },	      { PKT_PTW, "PTW" },
	{ PKT_VMCS, "VMCS" },	   { PKT_MNT, "MNT" },	      { PKT_EXSTOP, "EXSTOP" },
	{ PKT_MWAIT, "MWAIT" },	   { PKT_PWRE, "PWRE" },      { PKT_PWRX, "PWRX" },
	{ PKT_BBP, "BBP" },	   { PKT_BIP, "BIP" },	      { PKT_BEP, "BEP" },
	{ PKT_CFE, "CFE" },	   { PKT_EVD, "EVD" },	      { PKT_TRIG, "TRIG" },
	{ PKT_STOP, "TraceStop" }, { PKT_OVF, "OVF" },	      { PKT_PAD, "PAD" },
	{ PKT_BAD, "bad" },
};

struct packet_counter {
	struct dstrace_trace *trace;
	struct table streams;
	uint64_t counts[COUNTERS];
};

static void count_packet(uint64_t *counts, const struct packet *packet)
{
	counts[packet->kind == PKT_CORRUPT_TMA ? PKT_TMA : packet->kind]++;
	if (packet->kind == PKT_TNT)
		counts[TNT_BITS] += tnt_count(packet->payload);
}

static void count_piece(uint64_t *counts, struct pt_piece piece)
{
	while (piece.size) {
		struct packets packets = packets_in(piece.bytes, piece.size);
		size_t done;

		while (packets_next(&packets))
			count_packet(counts, &packets.packet);
		if (!packets.bad)
			break;
		counts[PKT_BAD]++;
		done = packets.end + 1;
		done += psb_first(piece.bytes + done, piece.size - done);
		piece.bytes += done;
		piece.size -= done;
	}
}

static void end_stream(struct packet_counter *packet_counter, struct pt_stream *stream)
{
	if (!stream)
		return;
	count_piece(packet_counter->counts, pt_stream_rest(stream));
	pt_stream_clear(stream);
	free(stream);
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
		count_piece(packet_counter->counts, piece);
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
		if (step_breaks_stream(packet_counter->trace, &step))
			end_stream(packet_counter,
				   table_take(&packet_counter->streams, step.stream));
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
	for (size_t i = 0; i < packet_counter.streams.room; i++)
		end_stream(&packet_counter, packet_counter.streams.slots[i].value);
	free(packet_counter.streams.slots);
	for (size_t i = 0; i < ARRAY_SIZE(rows) && !err; i++)
		report(context, rows[i].name, packet_counter.counts[rows[i].counter]);
	return err;
}

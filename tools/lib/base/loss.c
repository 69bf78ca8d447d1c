// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The table of the reasons for a gap. */
#include "base/loss.h"
#include "base/log.h"

#define NOT_LOGGED (-1)
#define LOST_DATA  true
#define KEPT_DATA  false
#define COUNTED	   true
#define UNCOUNTED  false

struct loss_row {
	struct dstrace_loss_info info;
	int gap; /* its number in a DSTRACE_LOG_GAP record */
	bool counted;
};

#define ROW(name, gap, lost_data, counted, explanation)                     \
	({                                                                  \
		static const struct loss_row row = {                        \
			{ sizeof(row.info), name, explanation, lost_data }, \
			gap,                                                \
			counted,                                            \
		};                                                          \
		&row;                                                       \
	})

/* A switch with no default, so that a reason with no row does not compile. */
static const struct loss_row *row_of(enum dstrace_loss reason)
{
	switch (reason) {
	case DSTRACE_LOSS_OVERFLOW:
		return ROW("overflow", DSTRACE_GAP_OVERFLOW, LOST_DATA, COUNTED,
			   "the hardware's buffer was full");
	case DSTRACE_LOSS_RING_FULL:
		return ROW("ring-full", DSTRACE_GAP_RING_FULL, LOST_DATA, COUNTED,
			   "the recorder fell behind");
	case DSTRACE_LOSS_BUSY:
		return ROW("busy", DSTRACE_GAP_BUSY, LOST_DATA, COUNTED,
			   "another tracer had the hardware");
	case DSTRACE_LOSS_OFFLINE:
		return ROW("offline", DSTRACE_GAP_OFFLINE, LOST_DATA, COUNTED,
			   "the CPU was offline");
	case DSTRACE_LOSS_LOG_FULL:
		return ROW("log-full", DSTRACE_GAP_LOG_FULL, KEPT_DATA, COUNTED,
			   "mappings may be missing, so names below may be wrong");
	case DSTRACE_LOSS_PRIVILEGED:
		return ROW("privileged", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "an exec that gained privileges ended the trace");
	case DSTRACE_LOSS_UNTRACED:
		return ROW("untraced", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "a new task could not be traced");
	case DSTRACE_LOSS_SWITCHES:
		return ROW("switches", DSTRACE_GAP_SWITCHES, KEPT_DATA, UNCOUNTED,
			   "switches are missing, but no branches");
	case DSTRACE_LOSS_STOPPED:
		return ROW("stopped", DSTRACE_GAP_STOPPED, LOST_DATA, UNCOUNTED,
			   "a stop range or a full buffer ended the trace");
	case DSTRACE_LOSS_ERROR:
		return ROW("error", DSTRACE_GAP_ERROR, LOST_DATA, COUNTED,
			   "the hardware reported an error");
	case DSTRACE_LOSS_THROTTLED:
		return ROW("throttled", DSTRACE_GAP_THROTTLED, LOST_DATA, COUNTED,
			   "perf stopped the counter, which interrupted too often");
	case DSTRACE_LOSS_MULTIPLEXED:
		return ROW("multiplexed", DSTRACE_GAP_MULTIPLEXED, LOST_DATA, COUNTED,
			   "perf lent the counter to another event");
	case DSTRACE_LOSS_GUEST:
		return ROW("guest", GAP_GUEST, LOST_DATA, COUNTED, "a virtual machine ran");
	case DSTRACE_LOSS_REMAPPED:
		return ROW("remapped", GAP_REMAPPED, LOST_DATA, COUNTED,
			   "code was replaced about here, and only the module can tell where");
	case DSTRACE_LOSS_NO_ROOM:
		return ROW("no-room", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "the recording could grow no more, which ended the trace");
	case DSTRACE_LOSS_STARTED:
		return ROW("started", DSTRACE_GAP_STARTED, LOST_DATA, UNCOUNTED,
			   "--start-on began the trace here, so the callers are not known");
	case DSTRACE_LOSS_UNSTARTED:
		return ROW("unstarted", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "nothing was recorded, because --start-on had not been reached");
	case DSTRACE_LOSS_NO_CODE:
		return ROW("no-code", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "the code that ran is not at hand");
	case DSTRACE_LOSS_BAD_PACKET:
		return ROW("bad-packet", NOT_LOGGED, LOST_DATA, UNCOUNTED, "the trace is damaged");
	case DSTRACE_LOSS_MISMATCH:
		return ROW("mismatch", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "the trace does not fit the code");
	case DSTRACE_LOSS_WRONG_SOURCE:
		return ROW(
			"wrong-source", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			"by an erratum of this CPU, a branch has a source that it cannot have had");
	case DSTRACE_LOSS_DAMAGED:
		return ROW("damaged", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "this part of the file is damaged");
	case DSTRACE_LOSS_REWRITTEN:
		return ROW("rewritten", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "code may have been changed while it ran here");
	case DSTRACE_LOSS_LOOP:
		return ROW("loop", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "PT does not count the rounds of a loop of direct jumps");
	case DSTRACE_LOSS_UNSAMPLED:
		return ROW("unsampled", NOT_LOGGED, LOST_DATA, UNCOUNTED,
			   "perf kept only the trace just before each sample");
	}
	return ROW("unknown", NOT_LOGGED, LOST_DATA, UNCOUNTED, "a later dstrace knows why");
}

const struct dstrace_loss_info *dstrace_loss_info(enum dstrace_loss reason)
{
	return &row_of(reason)->info;
}

const char *dstrace_loss_name(enum dstrace_loss reason)
{
	return row_of(reason)->info.name;
}

bool loss_is_counted(enum dstrace_loss reason)
{
	return row_of(reason)->counted;
}

enum dstrace_loss loss_of_gap(enum dstrace_gap_reason gap)
{
	/* The reasons from DSTRACE_LOSS_NO_CODE on come from decoding, and are in no log. */
	for (enum dstrace_loss reason = 1; reason < DSTRACE_LOSS_NO_CODE; reason++) {
		if (row_of(reason)->gap != NOT_LOGGED && row_of(reason)->gap == (int)gap)
			return reason;
	}
	return DSTRACE_LOSS_OVERFLOW;
}

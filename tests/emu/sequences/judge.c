// SPDX-License-Identifier: GPL-2.0
/*
 * sequences [-3wck] [-n PIECES] [-s STEPS] SEED SUBJECT RECORDER...
 *
 * Runs random code natively and then under RECORDER, and fails if a handler sees anything there
 * that it did not see natively. In round k the subject is stepped k instructions into each piece,
 * and gets a signal. So one arrives at each instruction of the translated code, up to STEPS deep.
 * What the recording should hold of that code is left in ./branches.
 *
 * -3 makes 32-bit code, -w puts it in writable memory, -c maps it anew for each round, and -k puts
 * a system call in each piece.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "code.h"
#include "stepper.h"

#define MOST_PIECES 5000
#define MOST_STEPS  2000

struct state {
	struct context context;
	uint8_t data[PAGE];
	struct state *next;
	bool seen_translated;
};

struct piece {
	struct state *states; /* natively, at each instruction */
	struct state *fault;
	uint64_t path[MOST_STEPS + 1]; /* where the signals so far came */
	unsigned int steps;	       /* before the next signal */
	bool strayed;		       /* from that path, in the last round */
	bool finished;
};

static struct piece pieces[MOST_PIECES];
static uint64_t starts[MOST_PIECES + 1];
static unsigned int piece_count = 20, most_steps = MOST_STEPS;
static bool writable, cold, calls_kernel;
static struct board *board;
static uint8_t first_data[PAGE];

static struct run {
	struct stepper stepper;
	bool native;
	FILE *branches;	     /* in the round that lists them */
	struct piece *piece; /* that runs */
	bool faulted;
	struct piece *signalled; /* until the handler reports */
	uint64_t signalled_at;
	unsigned int rounds, signals;
} run;

static void print_differences(const struct state *native)
{
	static const char *const names[] = { "ax",	"cx",	   "dx",    "bx",	"sp",
					     "bp",	"si",	   "di",    "r8",	"r9",
					     "r10",	"r11",	   "r12",   "r13",	"r14",
					     "r15",	"ip",	   "flags", "segments", "signal",
					     "si_code", "si_addr", "trap",  "error" };
	const uint64_t *seen = (void *)&board->seen, *wanted = (const void *)&native->context;

	warnx("against a native state at %#" PRIx64 ":", native->context.ip);
	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
		if (seen[i] != wanted[i])
			warnx("  %s is %#" PRIx64 ", not %#" PRIx64, names[i], seen[i], wanted[i]);
	}
	if (memcmp(board->seen.vectors, native->context.vectors, sizeof(board->seen.vectors)) != 0)
		warnx("  the vector registers differ");
	for (size_t i = 0; i < PAGE; i++) {
		if (board->data[i] != native->data[i]) {
			warnx("  memory differs from %#" PRIx64, code.base + DATA_OFFSET + i);
			break;
		}
	}
}

static _Noreturn void fail(const char *what)
{
	errx(1,
	     "%s, in round %u of the piece at %#" PRIx64 "; the last signal came at %#" PRIx64
	     ", and the handler saw %" PRIu64 " at %#" PRIx64,
	     what, run.rounds, starts[run.piece - pieces], run.signalled_at, board->seen.signal,
	     board->seen.ip);
}

static struct state *find_state(struct state *state)
{
	while (state && (memcmp(&state->context, &board->seen, sizeof(board->seen)) != 0 ||
			 memcmp(state->data, board->data, PAGE) != 0))
		state = state->next;
	return state;
}

static void keep_state(struct state **list)
{
	struct state *state = malloc(sizeof(*state));

	if (!state)
		err(1, "malloc");
	*state = (struct state){ .context = board->seen, .next = *list };
	memcpy(state->data, board->data, PAGE);
	*list = state;
}

static void judge_signal(void)
{
	struct state *state = find_state(run.piece->states);

	/* The next piece's first instruction may have been completed. */
	if (!run.signalled || run.piece > run.signalled + 1)
		fail("a signal came late, or twice");
	run.signalled = NULL;
	if (state) {
		state->seen_translated = !run.native;
	} else if (run.native) {
		keep_state(&run.piece->states);
	} else {
		for (state = run.piece->states; state; state = state->next) {
			if (state->context.ip == board->seen.ip)
				print_differences(state);
		}
		fail("a signal found a state that the native run never had");
	}
}

static void judge_fault(void)
{
	if (run.branches)
		keep_state(&run.piece->fault);
	if (!run.piece->fault || run.faulted)
		fail("there is a fault that the first native round did not have");
	if (!find_state(run.piece->fault)) {
		print_differences(run.piece->fault);
		fail(run.native ? "the code acts otherwise each time" : "a fault differs");
	}
	run.faulted = true;
}

/* Returns whether it has come to another store to the marker, and not to a fault. */
static bool list_branches(void)
{
	uint32_t marker = board->marker;

	while (board->marker == marker && stepper_step(&run.stepper, run.branches) == STEP_DONE)
		;
	return board->marker != marker;
}

/* The deepest point so far whose address the path has not passed before. */
static unsigned int find_shortcut(const struct piece *piece)
{
	for (unsigned int last = piece->steps; last-- > 1;) {
		unsigned int first = 0;

		while (piece->path[first] != piece->path[last])
			first++;
		if (first == last)
			return last;
	}
	return 0;
}

/* Likewise. It goes one step further than in the round before, and sends the signal there. */
static bool walk(struct piece *piece)
{
	unsigned int shortcut = board->cold || piece->strayed ? 0 : find_shortcut(piece);
	uint32_t marker = board->marker;
	enum step step = shortcut ? stepper_run_to(&run.stepper, piece->path[shortcut]) : STEP_DONE;

	piece->strayed = step != STEP_DONE || board->marker != marker;
	if (piece->strayed)
		return board->marker != marker;
	for (unsigned int i = shortcut;
	     i < piece->steps && step == STEP_DONE && board->marker == marker; i++)
		step = stepper_step(&run.stepper, NULL);

	piece->finished =
		step == STEP_FAULTED || board->marker != marker || piece->steps == most_steps;
	if (board->marker != marker)
		return true;
	run.signalled = piece;
	run.signalled_at = piece->path[piece->steps++] = stepper_address(&run.stepper);
	run.signals++;
	/* With a fault, both signals are pending at once. */
	if (step == STEP_FAULTED)
		tgkill(run.stepper.pid, run.stepper.pid, ASYNC_SIGNAL);
	else
		run.stepper.signal = ASYNC_SIGNAL;
	return false;
}

static void enter_piece(struct piece *piece)
{
	if (piece != (run.piece ? run.piece + 1 : pieces))
		errx(1, "piece %td has run out of turn", piece - pieces);
	if (run.piece && run.piece->fault && !run.faulted)
		fail("a fault did not come");
	run.piece = piece;
	run.faulted = false;
}

/* From the report before a round to the one that ends it. */
static void run_round(void)
{
	struct piece *last = &pieces[piece_count - 1];
	bool at_store = false;

	memcpy(board->data, first_data, PAGE);
	board->next.ip = starts[0];
	board->order = ORDER_RESTART;
	run.piece = NULL;
	while (run.piece != last || !run.faulted) {
		if (!at_store)
			stepper_run_to_store(&run.stepper);
		at_store = false;
		if (board->marker != REPORT) {
			enter_piece(&pieces[board->marker]);
			if (run.branches)
				at_store = list_branches();
			else if (!run.piece->finished && !run.signalled)
				at_store = walk(run.piece);
		} else if (!run.piece) {
			errx(1, "signal %" PRIu64 " came before the first piece",
			     board->seen.signal);
		} else if (board->seen.signal == ASYNC_SIGNAL) {
			judge_signal();
			board->order = ORDER_GO_ON;
		} else {
			judge_fault();
			board->next.ip = starts[run.piece - pieces + 1];
			board->order = ORDER_SKIP;
		}
	}
	if (run.signalled)
		fail("a signal was lost");
	run.rounds++;
}

static bool is_finished(void)
{
	for (unsigned int i = 0; i < piece_count; i++) {
		if (!pieces[i].finished)
			return false;
	}
	return true;
}

/* The first round makes what the others step through, and natively lists the branches. */
static void run_all(char *const command[], FILE *branches)
{
	run = (struct run){ .native = branches, .branches = branches };
	stepper_start(&run.stepper, command, code.base + BOARD_OFFSET);
	stepper_run_to_store(&run.stepper);
	for (unsigned int i = 0; i < piece_count; i++)
		pieces[i].finished = true;
	run_round();
	run.branches = NULL;
	/* The last piece is only there to fault. */
	for (unsigned int i = 0; most_steps && i < piece_count - 1; i++) {
		pieces[i].finished = false;
		pieces[i].steps = 0;
	}
	do
		run_round();
	while (!is_finished());
	board->order = ORDER_EXIT;
	stepper_finish(&run.stepper);
}

static void make_files(void)
{
	/*
	 * Within the reach of an absolute address, and beyond it. A 64-bit subject's heap may begin
	 * anywhere in the first GiB after its end.
	 */
	static const uint64_t bases[2][2] = { { 0x30000000, 0xa0000000 },
					      { 0x50000000, 0x123430000000 } };
	int file = open("board", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	FILE *out = fopen("code", "w");

	code.base = bases[code.wide][!ONE_IN(3)];
	emit_pieces(starts, piece_count, calls_kernel);
	if (!out || !fwrite(code.bytes, code.size / PAGE * PAGE + PAGE, 1, out) || fclose(out) ||
	    ftruncate(file, sizeof(*board)))
		err(1, "cannot write the code and the board");
	board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (board == MAP_FAILED)
		err(1, "cannot map the board");
	*board = (struct board){ .base = code.base, .writable = writable, .cold = cold };
	for (size_t i = 0; i < REGISTERS; i++)
		board->next.registers[i] = random_word();
	for (size_t i = 0; i < PAGE; i++)
		first_data[i] = random_word();
}

/* The states that it counts are those of the pieces that were walked to their end. */
static void write_results(const char *round)
{
	unsigned int states = 0, seen = 0;
	FILE *out = fopen("branches", "w");

	for (unsigned int i = 0; out && i < run.rounds; i++)
		fputs(round, out);
	if (!out || fclose(out))
		err(1, "cannot write the branches");
	for (unsigned int i = 0; i < piece_count; i++) {
		if (pieces[i].steps > most_steps)
			continue;
		for (const struct state *state = pieces[i].states; state; state = state->next) {
			states++;
			seen += state->seen_translated;
		}
	}
	printf("%#" PRIx64 " is the base; %u signals found %u of %u states\n", code.base,
	       run.signals, seen, states);
}

int main(int argc, char **argv)
{
	char *round, *subject;
	FILE *branches;
	size_t size;
	int option;

	code.wide = true;
	while ((option = getopt(argc, argv, "+3wckn:s:")) != -1 && option != '?') {
		code.wide &= option != '3';
		writable |= option == 'w';
		cold |= option == 'c';
		calls_kernel |= option == 'k';
		if (option == 'n')
			piece_count = strtoul(optarg, NULL, 0);
		if (option == 's')
			most_steps = strtoul(optarg, NULL, 0);
	}
	if (option != -1 || argc - optind < 3 || piece_count < 2 || piece_count > MOST_PIECES ||
	    most_steps > MOST_STEPS)
		errx(2, "usage: sequences [-3wck] [-n PIECES] [-s STEPS] SEED SUBJECT RECORDER...");
	code.seed = strtoull(argv[optind], NULL, 0);
	make_files();

	subject = argv[optind + 1];
	branches = open_memstream(&round, &size);
	if (!branches)
		err(1, "open_memstream");
	run_all((char *[]){ subject, NULL }, branches);
	fclose(branches);

	memmove(argv, argv + optind + 2, (argc - optind - 2) * sizeof(*argv));
	argv[argc - optind - 2] = subject;
	argv[argc - optind - 1] = NULL;
	run_all(argv, NULL);
	write_results(round);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* A minimal coverage-guided fuzzer. Its target has no instrumentation. */
#include <dstrace/feedback.h>
#include <err.h>
#include <stdio.h>

static uint8_t bitmap[1 << 14], seen[sizeof(bitmap)];

/* Blind guessing would need some 200,000 tries. */
static __attribute__((noinline)) bool target(const volatile char *input)
{
	return input[0] == 'f' && input[1] == 'u' && input[2] == 'z' && input[3] == 'z';
}

static bool is_new(void)
{
	bool found = false;

	for (size_t i = 0; i < sizeof(bitmap); i++) {
		found |= bitmap[i] > seen[i];
		seen[i] |= bitmap[i];
	}
	return found;
}

int main(void)
{
	struct dstrace_feedback_options options = {
		.size = sizeof(options),
		.bitmap = bitmap,
		.bitmap_size = sizeof(bitmap),
	};
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_feedback *feedback;
	char input[] = "aaaa";
	bool solved = false;

	if (dstrace_feedback_open(&options, &feedback, &error))
		errx(1, "%s", error.message);
	for (int try = 0; try < 1000 && !solved; try++) {
		char *letter = &input[try / 26 % 4], before = *letter;

		*letter = 'a' + try % 26;
		dstrace_feedback_reset(feedback);
		if (dstrace_feedback_start(feedback, &error))
			errx(1, "%s", error.message);
		solved = target(input);
		if (dstrace_feedback_stop(feedback, &error))
			warnx("%s", error.message);

		if (is_new() || solved)
			printf("try %d: %s takes a new path\n", try + 1, input);
		else
			*letter = before;
	}
	dstrace_feedback_close(feedback);
	return !solved;
}

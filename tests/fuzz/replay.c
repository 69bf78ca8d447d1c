// SPDX-License-Identifier: GPL-2.0
/* Gives each file to a fuzzer's target once, where there is no libFuzzer. */
#include <err.h>

#include "fuzzer.h"

int main(int argc, char **argv)
{
	static uint8_t data[1 << 20];

	for (int i = 1; i < argc; i++) {
		FILE *file = fopen(argv[i], "rb");

		if (!file)
			err(1, "cannot read %s", argv[i]);
		LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof(data), file));
		(void)fclose(file);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* The lengths of instructions that Zydis may not know. */
#include "base/array.h"
#include "decode/extensions.h"
#include "kselftest_harness.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

/* 0 if they begin with no instruction, and -1 if it is cut. */
static int length_of(const char *hex, size_t missing)
{
	uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
	size_t size = strlen(hex) / 2;
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;
	ZyanStatus status;

	for (size_t i = 0; i < size; i++)
		bytes[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	status = decode_instruction(&decoder, bytes, size - missing, &insn, NULL);
	return ZYAN_SUCCESS(status) ? insn.length : -(status == ZYDIS_STATUS_NO_MORE_DATA);
}

TEST(new_instructions_whole_and_cut)
{
	static const char *const instructions[] = {
		"d55801c8",		  /* add %r17, %r16 */
		"d518b88877665544332211", /* movabs $..., %r16 */
		"66d51081c03412",	  /* add $0x1234, %r16w */
		"d5d8af442408",		  /* imul 8(%r20), %r16 */
		"d50855",		  /* pushp %rbp */
		"62f46418fff0",		  /* push2 %rax, %rbx */
		"62f4fc1081c378563412",	  /* add $0x12345678, %rbx, %r16 */
		"62f47d1881c33412",	  /* add $0x1234, %bx, %ax */
		"62f4840483f805",	  /* ccmpe $5, %rax */
		"62f40404f6c001",	  /* ctestb $1, %al */
		"62f47c0cf7d8",		  /* {nf} neg %eax */
		"62f97c48100424",	  /* vmovups (%r20), %zmm0 */
		"62f37f4852c105",	  /* vminmaxbf16 $5, %zmm1, %zmm0, %zmm0 */
		"c4e27fcdc1",		  /* vsha512msg2 %ymm1, %ymm0 */
		"c4e2e1e40578563412",	  /* cmpzxadd %rbx, %rax, 0x12345678(%rip) */
		"c4e77bf8c01b000000",	  /* urdmsr $0x1b, %rax */
		"0f38fc0c2578563412",	  /* aadd %ecx, 0x12345678 */
		"f20f01c6",		  /* rdmsrlist */
	};

	for (size_t i = 0; i < ARRAY_SIZE(instructions); i++) {
		int size = strlen(instructions[i]) / 2;

		EXPECT_EQ(size, length_of(instructions[i], 0)) TH_LOG("%s", instructions[i]);
		for (int missing = 1; missing <= size; missing++)
			EXPECT_EQ(-1, length_of(instructions[i], missing))
		TH_LOG("%s", instructions[i]);
	}
}

TEST(undefined_encodings)
{
	EXPECT_EQ(0, length_of("d500e900000000", 0));
	EXPECT_EQ(0, length_of("d5006690", 0));
	EXPECT_EQ(0, length_of("62f07c4810c0", 0));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN

// SPDX-License-Identifier: GPL-2.0
#include "cache/shapes.h"
#include "cache/assemble.h"

#define ESCAPE 0x0f

enum modrm_use {
	MODRM_UNKNOWN,
	MODRM_ABSENT,
	MODRM_PRESENT
};

/* By the opcode, to which an escape adds 256. */
static uint8_t modrm_uses[512];
/* By the prefix, REX.W, the opcode, whether the ModRM names memory, and the middle of the ModRM. */
static struct shape shapes[4][2][512][2][8];

/* What comes first in most instructions: a prefix or none, a REX or none, and an opcode. */
struct head {
	unsigned int prefix;
	unsigned int rex;
	unsigned int opcode;
	unsigned int length;
};

static struct head read_head(const uint8_t *bytes)
{
	struct head head = {};

	if (bytes[0] == PREFIX_OPERAND || (bytes[0] & 0xfe) == 0xf2) {
		head.prefix = bytes[0] == PREFIX_OPERAND ? 1 : bytes[0] & 3;
		head.length++;
	}
	if (space.wide && bytes[head.length] >> 4 == 4)
		head.rex = bytes[head.length++] & 0xf;
	head.opcode = bytes[head.length++];
	if (head.opcode == ESCAPE)
		head.opcode = 256 + bytes[head.length++];
	return head;
}

static struct shape *shape_of(const struct head *head, const uint8_t *bytes, bool has_modrm)
{
	unsigned int modrm = has_modrm ? bytes[head->length] : 0;

	return &shapes[head->prefix][head->rex >> 3][head->opcode][modrm < 0xc0][modrm >> 3 & 7];
}

/* With its SIB and its displacement. */
static unsigned int size_of_modrm(const uint8_t *modrm)
{
	unsigned int mod = modrm[0] >> 6;
	bool has_sib = mod != 3 && (modrm[0] & 7) == RSP;

	if (mod == 2 || (mod == 0 && (modrm[has_sib] & 7) == RBP))
		return 1 + has_sib + 4;
	return 1 + has_sib + (mod == 1);
}

static unsigned int length_of(const struct head *head, const uint8_t *bytes, bool has_modrm,
			      struct shape shape)
{
	return head->length + (has_modrm ? size_of_modrm(bytes + head->length) : 0) + shape.tail;
}

/* With another prefix in it, the head ends elsewhere than Zydis has found. */
static void learn(const struct head *head, const uint8_t *bytes, const struct form *form)
{
	bool has_modrm = form->modrm;

	if (!form->is_plainly_encoded || (has_modrm && form->modrm != head->length) ||
	    form->opcode != (uint8_t)head->opcode ||
	    form->length != length_of(head, bytes, has_modrm, form->shape))
		return;
	modrm_uses[head->opcode] = has_modrm ? MODRM_PRESENT : MODRM_ABSENT;
	*shape_of(head, bytes, has_modrm) = form->shape;
}

bool form_of(struct thread *thread, const uint8_t *bytes, size_t size, struct form *form)
{
	struct head head = read_head(bytes);
	bool has_modrm = modrm_uses[head.opcode] == MODRM_PRESENT;
	struct shape shape = *shape_of(&head, bytes, has_modrm);

	if (shape.is_known) {
		*form = (struct form){
			.shape = shape,
			.length = length_of(&head, bytes, has_modrm, shape),
			.opcode = head.opcode,
			.modrm = has_modrm ? head.length : 0,
			.rex = head.rex,
		};
		return form->length <= size;
	}
	if (!form_decode(thread, bytes, size, form))
		return false;
	learn(&head, bytes, form);
	return true;
}

// SPDX-License-Identifier: GPL-2.0
/* A search finds nothing, and its result is used. Exit status: 139 */
#include <stdio.h>
#include <string.h>

struct user {
	const char *name;
	int age;
} users[] = { { "ada", 36 }, { "alan", 41 }, { "grace", 85 }, { "edsger", 72 }, { NULL, 0 } };

struct user *find(const char *name)
{
	for (struct user *user = users; user->name; user++) {
		if (!strcmp(user->name, name))
			return user;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct user *user = find(argc > 1 ? argv[1] : "linus");
	int age = user->age; /* at fault */

	printf("%d\n", age);
	return 0;
}

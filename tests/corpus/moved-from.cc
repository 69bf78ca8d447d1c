// SPDX-License-Identifier: GPL-2.0
// A pointer is used after it has been moved away. Exit status: 139
#include <cstdio>
#include <memory>

struct job {
	int priority = 3;
};

std::unique_ptr<job> running;

static void start(std::unique_ptr<job> next)
{
	running = std::move(next);
}

int main(int argc, char **)
{
	auto next = std::make_unique<job>();

	if (argc < 2)
		start(std::move(next));
	int priority = next->priority; // at fault
	std::printf("%d\n", priority);
}

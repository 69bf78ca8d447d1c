// SPDX-License-Identifier: GPL-2.0
// Exceptions through destructors, in threads, and out of a signal handler.
#include <csignal>
#include <cstdio>
#include <future>
#include <stdexcept>

struct Guard {
	int level;
	~Guard()
	{
		std::printf("unwound level %d\n", level);
	}
};

static void descend(int level, void (*bottom)())
{
	Guard guard{ level };

	if (level)
		descend(level - 1, bottom);
	else
		bottom();
}

static int *volatile nowhere;

int main()
{
	struct sigaction action = {};
	void (*bottoms[])() = { [] { throw std::range_error("thrown"); }, [] { *nowhere = 1; } };

	action.sa_handler = [](int) { throw std::runtime_error("a fault"); };
	sigaction(SIGSEGV, &action, nullptr);
	for (auto bottom : bottoms) {
		try {
			std::async(std::launch::async, descend, 2, bottom).get();
		} catch (const std::exception &error) {
			std::printf("caught %s\n", error.what());
		}
	}
}

// SPDX-License-Identifier: GPL-2.0
/* Reaches point() through virtual calls, templates, exceptions and the C++ library. */
#include <algorithm>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "tour.h"

volatile int sink;

KEEP void point()
{
	sink = sink + 1;
}

namespace shop
{
struct Guard {
	KEEP ~Guard()
	{
		point();
		sink = 1;
	}
};

struct Named {
	virtual ~Named() = default;
};

struct Priced {
	virtual ~Priced() = default;
	virtual int price(int count) = 0;
};

/* A call through the second base takes a thunk. The constructor has two names and a cold part. */
struct Item : Named, Priced {
	KEEP explicit Item(int count)
	{
		Guard guard;

		if (count > 2)
			throw std::length_error("too many");
		point();
	}

	int price(int count) override
	{
		sink = count;
		point();
		return count + sink;
	}
};

template <typename T> KEEP T order(T count)
{
	Guard guard;
	std::unique_ptr<Item> item = std::make_unique<Item>(count);
	Priced *volatile priced = item.get();

	return priced->price(count);
}

KEEP void attempt(int count)
{
	try {
		sink = order(count);
	} catch (const std::length_error &) {
		point();
		sink = 2;
	}
}
} // namespace shop

int main(int argc, char **)
{
	std::vector<int> numbers = { 3, argc, 2 };
	std::function<void()> later = [] {
		point();
		sink = 3;
	};

	for (int number : numbers)
		shop::attempt(number);
	std::sort(numbers.begin(), numbers.end(), [](int left, int right) {
		point();
		return left < right;
	});
	later();
	return 0;
}

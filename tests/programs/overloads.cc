// SPDX-License-Identifier: GPL-2.0
/* Names of C++ for --start-on: three calls of one overload, and five of the other. */
static volatile int sum, few = 3, more = 5;

namespace shop
{
struct till {
	void add(int cents)
	{
		sum += cents;
	}

	void add(const char *name)
	{
		sum += *name;
	}
};
} // namespace shop

int main()
{
	shop::till till;

	for (int i = 0; i < few; i++)
		till.add(i);
	for (int i = 0; i < more; i++)
		till.add("pen");
}

// thrower SECONDS: throws through frames with destructors. Each of those takes a signal, whose
// handler reads the clock in the vDSO.
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

extern "C" void on_signal(int /*number*/)
{
    timespec time{};
    for (int i = 0; i < 300; i++)
        clock_gettime(CLOCK_MONOTONIC, &time);
}

struct guard {
    __attribute__((noinline)) ~guard()
    {
        (void)std::raise(SIGUSR1);
    }
};

__attribute__((noinline)) static void fall(int depth)
{
    if (depth > 0)
        fall(depth - 1);
    else if (depth == 0)
        throw std::runtime_error("the bottom");
    __asm__ volatile("");
}

__attribute__((noinline)) static void guarded()
{
    guard passed;
    fall(20);
}

int main(int count, char **arguments)
{
    double seconds = count > 1 ? std::strtod(arguments[1], nullptr) : 1;
    (void)std::signal(SIGUSR1, on_signal);
    long caught = 0;
    while (static_cast<double>(std::clock()) < seconds * CLOCKS_PER_SEC) {
        try {
            guarded();
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    return caught > 0 ? 0 : 1;
}

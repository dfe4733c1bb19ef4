// Linked into every C++ program, and used only by those of the traced toolchain, whose compiler calls these functions at
// each branch and each comparison. `src/language/trace.rs` describes the line that they print.

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HOOK extern "C" __attribute__((no_sanitize("undefined")))
#define CALLER __builtin_return_address(0)

// One bit for each mutant that would have changed this run. `mutants.h` sets them.
extern "C" {
uint32_t contestbench_reached;
}

namespace {

constexpr uint64_t MOST_STEPS = 20'000'000;
constexpr unsigned SITES = 2048;
enum Outcome : uint8_t { LESS = 1, JUST_LESS = 2, EQUAL = 4, JUST_GREATER = 8, GREATER = 16, WIDE = 32, NEGATIVE = 64 };

// The last character is changed in the executable, to halve the most steps so many times.
volatile char halvings[] = "contestbench halvings 0";
uint64_t most_steps = MOST_STEPS;
uint64_t steps;
uint32_t counts[SITES];
uint8_t outcomes[SITES];

__attribute__((destructor)) void report() {
    if (steps == 0) {
        return;
    }
    static char line[SITES * 20 + 64];
    char *end = line;
    *end++ = '\n';
    for (unsigned site = 0; site < SITES; site++) {
        if (counts[site] || outcomes[site]) {
            end += sprintf(end, "%x:%x:%x ", site, counts[site], outcomes[site]);
        }
    }
    end += sprintf(end, "reached=%x steps=%lx\n", contestbench_reached, steps);
    steps = 0;
    write(STDERR_FILENO, line, end - line);
}

// The distance between two addresses is the same wherever the program is loaded.
inline unsigned site_of(void *caller) {
    return uint32_t((uintptr_t(caller) - uintptr_t(report)) * 2654435761u) / (UINT32_MAX / SITES + 1);
}

__attribute__((no_sanitize("undefined"))) inline void compare(void *caller, int64_t a, int64_t b) {
    uint64_t gap = uint64_t(a) - uint64_t(b);
    uint8_t outcome = a == b ? EQUAL : a < b ? (gap == UINT64_MAX ? JUST_LESS : LESS) : (gap == 1 ? JUST_GREATER : GREATER);
    if (a != int32_t(a) && b != int32_t(b)) {
        outcome |= WIDE;
    }
    if (a < 0 && b < 0) {
        outcome |= NEGATIVE;
    }
    outcomes[site_of(caller)] |= outcome;
}

inline void compare_reals(void *caller, double a, double b) {
    bool is_close = __builtin_fabs(a - b) < 1e-9 * __builtin_fabs(a);
    outcomes[site_of(caller)] |= a == b ? EQUAL : a < b ? (is_close ? JUST_LESS : LESS) : (is_close ? JUST_GREATER : GREATER);
}

}  // namespace

// `loader.cpp` calls this before `main`. The constructors of global variables run once for all copies, so they do not count.
HOOK void contestbench_start_trace() {
    most_steps = MOST_STEPS >> (halvings[sizeof halvings - 2] - '0');
    if (steps > 0) {
        steps = 0;
        memset(counts, 0, sizeof counts);
        memset(outcomes, 0, sizeof outcomes);
    }
}

// The linker puts this in the place of `_exit`, which runs no destructor.
HOOK void __wrap__exit(int status) {
    report();
    syscall(SYS_exit_group, status);
}

HOOK void __sanitizer_cov_trace_pc() {
    counts[site_of(CALLER)]++;
    if (++steps == most_steps) {
        __wrap__exit(0);
    }
}

// The compiler passes every integer as unsigned, and most are signed.
#define COMPARISON(name, Type) \
    HOOK void __sanitizer_cov_trace_##name(u##Type a, u##Type b) { compare(CALLER, Type(a), Type(b)); }
COMPARISON(cmp1, int8_t)
COMPARISON(cmp2, int16_t)
COMPARISON(cmp4, int32_t)
COMPARISON(cmp8, int64_t)
COMPARISON(const_cmp1, int8_t)
COMPARISON(const_cmp2, int16_t)
COMPARISON(const_cmp4, int32_t)
COMPARISON(const_cmp8, int64_t)
HOOK void __sanitizer_cov_trace_cmpf(float a, float b) { compare_reals(CALLER, a, b); }
HOOK void __sanitizer_cov_trace_cmpd(double a, double b) { compare_reals(CALLER, a, b); }
// Each case is a branch of its own.
HOOK void __sanitizer_cov_trace_switch(uint64_t, void *) {}

#undef COMPARISON
#undef CALLER
#undef HOOK

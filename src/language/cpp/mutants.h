// Stands above a reference whose mutants are all compiled into one executable. `mutants.rs` says how it is used.
// It includes nothing, so that the reference's own first include can still be a precompiled header.

// `trace.cpp` reports it.
extern "C" unsigned contestbench_reached;

namespace contestbench_mutants {

// The last character is changed in the executable, to choose a mutant.
volatile char chosen[] = "contestbench mutant @";

// It is asked only where the answer matters, so a mutant that was never asked about cannot change the run. A constant,
// such as the length of an array, is never changed.
constexpr bool is_on(int mutant) {
    if (__builtin_is_constant_evaluated()) {
        return false;
    }
    contestbench_reached |= 1u << mutant;
    return chosen[sizeof chosen - 2] == 'A' + mutant;
}

template <class T> constexpr T pick(int mutant, T original, long long changed) {
    return is_on(mutant) ? T(changed) : original;
}

// A loop gives up after this many rounds in all.
constexpr int MOST_ROUNDS = 50;
int rounds[32];

constexpr bool goes_on(int mutant) {
    return __builtin_is_constant_evaluated() || ++rounds[mutant] <= MOST_ROUNDS || !is_on(mutant);
}

// It is written between two copies of an operator, which then decide what to do.
struct Switch {
    int mutant;
    // Which of the operator's two changes is meant, if it has two.
    bool is_second;
};

template <class T> struct Operand {
    Switch of;
    T &&value;
};

// `a < b` is written `a < Switch < b`.
#define CONTESTBENCH_COMPARISON(original, first, second)                                      \
    template <class A> constexpr Operand<A> operator original(A &&a, Switch of) {             \
        return {of, static_cast<A &&>(a)};                                                    \
    }                                                                                         \
    template <class A, class B> constexpr bool operator original(Operand<A> &&a, B &&b) {     \
        bool result = a.value original b;                                                     \
        if constexpr (requires { a.value first b, a.value second b; }) {                      \
            bool changed = a.of.is_second ? a.value second b : a.value first b;               \
            return result != (changed != result && is_on(a.of.mutant));                       \
        }                                                                                     \
        return result;                                                                        \
    }
CONTESTBENCH_COMPARISON(<, <=, <=)
CONTESTBENCH_COMPARISON(<=, <, <)
CONTESTBENCH_COMPARISON(>, >=, >=)
CONTESTBENCH_COMPARISON(>=, >, >)
CONTESTBENCH_COMPARISON(==, >=, <=)
CONTESTBENCH_COMPARISON(!=, <, <)

// `a += b` is written `a += Switch += b`, and becomes `a = b`.
#define CONTESTBENCH_ASSIGNMENT(original)                                                     \
    template <class B> constexpr Operand<B> operator original(Switch of, B &&b) {             \
        return {of, static_cast<B &&>(b)};                                                    \
    }                                                                                         \
    template <class A, class B> constexpr A &&operator original(A &&a, Operand<B> &&b) {      \
        if constexpr (requires { a = b.value; }) {                                            \
            if (is_on(b.of.mutant)) {                                                         \
                a = b.value;                                                                  \
                return static_cast<A &&>(a);                                                  \
            }                                                                                 \
        }                                                                                     \
        a original b.value;                                                                   \
        return static_cast<A &&>(a);                                                          \
    }
CONTESTBENCH_ASSIGNMENT(+=)
CONTESTBENCH_ASSIGNMENT(-=)

template <class T> T plain(T);

// `a + b` is written `a + Switch * b`, which negates a number and leaves anything else as it is.
template <class B> constexpr decltype(auto) operator*(Switch of, B &&b) {
    if constexpr (requires { -b; requires !__is_class(decltype(plain(b))); }) {
        return is_on(of.mutant) ? -b : +b;
    } else {
        return static_cast<B &&>(b);
    }
}

struct Narrow {
    int mutant;
};

template <class T> struct NarrowOperand {
    Narrow of;
    T &&value;
};

// `a * b` is written `a * Narrow * b`. A result of 64 bits becomes `narrowed`.
#define CONTESTBENCH_ARITHMETIC(original, narrowed)                                           \
    template <class A> constexpr NarrowOperand<A> operator original(A &&a, Narrow of) {       \
        return {of, static_cast<A &&>(a)};                                                    \
    }                                                                                         \
    template <class A, class B> constexpr auto operator original(NarrowOperand<A> &&a, B &&b) { \
        auto result = static_cast<A &&>(a.value) original static_cast<B &&>(b);               \
        using Result = decltype(result);                                                      \
        if constexpr (__is_same(Result, long long) || __is_same(Result, long)) {              \
            if (Result changed = narrowed; changed != result && is_on(a.of.mutant)) {         \
                return changed;                                                               \
            }                                                                                 \
        }                                                                                     \
        return result;                                                                        \
    }
CONTESTBENCH_ARITHMETIC(*, int(result))
CONTESTBENCH_ARITHMETIC(+, int(result))
CONTESTBENCH_ARITHMETIC(/, double(a.value) / double(b))

// `a && b` is written `a && Switch | b`, which loses its second condition.
template <class B> constexpr bool operator|(Switch of, B &&b) { return bool(b) || is_on(of.mutant); }
// `a | Switch && b` loses its first.
template <class A> constexpr bool operator|(A &&a, Switch of) { return bool(a) || is_on(of.mutant); }

// Stands for `min` or `max`.
template <int mutant, bool is_min, class A, class B> constexpr auto contestbench_extreme(const A &a, const B &b) {
    return (is_min != is_on(mutant) ? b < a : a < b) ? b : a;
}

template <int mutant, bool is_min, class T, decltype(sizeof 0) count>
constexpr T contestbench_extreme(const T (&values)[count]) {
    T best = values[0];
    for (const T &value : values) {
        best = contestbench_extreme<mutant, is_min>(best, value);
    }
    return best;
}

}  // namespace contestbench_mutants

using contestbench_mutants::contestbench_extreme;
namespace std {
using contestbench_mutants::contestbench_extreme;
}

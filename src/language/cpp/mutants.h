// Stands above a reference whose mutants are all compiled into one executable. `mutants.rs` says how it is used.
// It includes nothing, so that the reference's own first include can still be a precompiled header.

namespace contestbench_mutants {

// The last character is changed in the executable, to choose a mutant.
volatile char chosen[] = "contestbench mutant @";

// A constant, such as the length of an array, is never changed.
constexpr bool is_on(int mutant) {
    return !__builtin_is_constant_evaluated() && chosen[sizeof chosen - 2] == 'A' + mutant;
}

template <class T> constexpr T pick(int mutant, T original, int changed) {
    return is_on(mutant) ? T(changed) : original;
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
        if constexpr (requires { a.value first b, a.value second b; }) {                      \
            if (is_on(a.of.mutant)) {                                                         \
                return a.of.is_second ? a.value second b : a.value first b;                   \
            }                                                                                 \
        }                                                                                     \
        return a.value original b;                                                            \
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

// `a && b` is written `a && Switch | b`, which loses its second condition.
template <class B> constexpr bool operator|(Switch of, B &&b) { return is_on(of.mutant) || bool(b); }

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

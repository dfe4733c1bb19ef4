// Calls the method of a function problem. `driver.rs` puts this before the program, where the program's macros cannot
// reach it, and a short `main` after it.
//
// Standard input has one JSON value for each argument. The answer is written as JSON to descriptor 3, so whatever the
// program prints is ignored. ListNode and TreeNode are template parameters, because a program may define its own.

#include <unistd.h>

namespace contestbench {

const int ANSWER_DESCRIPTOR = 3;

template <class T> concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>;
template <class T> concept ListPointer = std::is_pointer_v<T> && requires(T node) { node->next; };
template <class T> concept TreePointer = std::is_pointer_v<T> && requires(T node) { node->left; };

// Whether `Reader` can make a value of this type.
template <class T>
constexpr bool is_readable = std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || ListPointer<T> || TreePointer<T>;
template <class T> constexpr bool is_readable<std::vector<T>> = is_readable<T>;

[[noreturn]] inline void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    _exit(1);
}

class Reader {
  public:
    Reader() {
        char buffer[1 << 16];
        ssize_t length;
        while ((length = pread(0, buffer, sizeof buffer, text.size())) > 0) {
            text.append(buffer, length);
        }
        at = text.c_str();
    }

    void read(bool &value) {
        value = take("true");
        if (!value) {
            expect("false");
        }
    }

    template <Number T> void read(T &value) {
        char *end;
        if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(strtoll(at, &end, 10));
        } else {
            value = static_cast<T>(strtod(at, &end));
        }
        if (end == at) {
            mismatch();
        }
        at = end;
    }

    void read(std::string &value) {
        expect("\"");
        while (*at != '"') {
            if (*at == '\0') {
                mismatch();
            } else if (*at == '\\') {
                read_escape(value);
            } else {
                value += *at++;
            }
        }
        at++;
    }

    void read(char &value) {
        std::string letters;
        read(letters);
        if (letters.size() != 1) {
            mismatch();
        }
        value = letters[0];
    }

    template <class T> void read(std::vector<T> &values) {
        for (bool more = start_list(); more; more = next_item()) {
            T value{};
            read(value);
            values.push_back(std::move(value));
        }
    }

    template <ListPointer T> void read(T &head) {
        head = nullptr;
        T *link = &head;
        for (bool more = start_list(); more; more = next_item()) {
            *link = read_node<T>();
            link = &(*link)->next;
        }
    }

    // LeetCode lists a tree level by level, with null for a missing child.
    template <TreePointer T> void read(T &root) {
        root = nullptr;
        std::vector<T *> links = {&root};
        size_t filled = 0;
        for (bool more = start_list(); more; more = next_item()) {
            T node = read_node<T>();
            if (filled < links.size()) {
                *links[filled++] = node;
            }
            if (node != nullptr) {
                links.push_back(&node->left);
                links.push_back(&node->right);
            }
        }
    }

  private:
    std::string text;
    const char *at;

    [[noreturn]] static void mismatch() { fail("an argument does not fit the type of its parameter"); }

    bool take(const char *token) {
        while (isspace(static_cast<unsigned char>(*at))) {
            at++;
        }
        size_t length = strlen(token);
        if (strncmp(at, token, length) != 0) {
            return false;
        }
        at += length;
        return true;
    }

    void expect(const char *token) {
        if (!take(token)) {
            mismatch();
        }
    }

    // Says whether the list has a first item. An empty tree or linked list may be written as null.
    bool start_list() {
        if (take("null")) {
            return false;
        }
        expect("[");
        return !take("]");
    }

    bool next_item() {
        if (take(",")) {
            return true;
        }
        expect("]");
        return false;
    }

    template <class T> T read_node() {
        if (take("null")) {
            return nullptr;
        }
        decltype(std::declval<T>()->val) value{};
        read(value);
        return new std::remove_pointer_t<T>(value);
    }

    unsigned read_code_unit() {
        unsigned unit;
        char digits[5] = {};
        strncpy(digits, at, 4);
        if (strlen(digits) != 4 || sscanf(digits, "%x", &unit) != 1) {
            mismatch();
        }
        at += 4;
        return unit;
    }

    void read_escape(std::string &value) {
        char letter = at[1];
        if (letter == '\0') {
            mismatch();
        }
        at += 2;
        if (letter != 'u') {
            const char *letters = "bfnrt";
            const char *found = strchr(letters, letter);
            value += found == nullptr ? letter : "\b\f\n\r\t"[found - letters];
            return;
        }
        unsigned point = read_code_unit();
        if (point >= 0xD800 && point < 0xDC00 && take("\\u")) {
            point = 0x10000 + ((point - 0xD800) << 10) + (read_code_unit() - 0xDC00);
        }
        // In UTF-8, a first byte that gives the length is followed by six bits at a time.
        int further_bytes = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        const unsigned first_bytes[] = {0x00, 0xC0, 0xE0, 0xF0};
        value += static_cast<char>(first_bytes[further_bytes] | point >> 6 * further_bytes);
        while (further_bytes-- > 0) {
            value += static_cast<char>(0x80 | (point >> 6 * further_bytes & 0x3F));
        }
    }
};

class Writer {
  public:
    void write(bool value) { text += value ? "true" : "false"; }

    template <Number T> void write(T value) {
        char digits[40];
        if constexpr (std::is_floating_point_v<T>) {
            snprintf(digits, sizeof digits, "%.17g", static_cast<double>(value));
        } else if constexpr (std::is_signed_v<T>) {
            snprintf(digits, sizeof digits, "%lld", static_cast<long long>(value));
        } else {
            snprintf(digits, sizeof digits, "%llu", static_cast<unsigned long long>(value));
        }
        text += digits;
    }

    void write(std::string_view value) {
        text += '"';
        for (unsigned char letter : value) {
            if (letter == '"' || letter == '\\') {
                text += '\\';
                text += letter;
            } else if (letter < ' ') {
                char escape[8];
                snprintf(escape, sizeof escape, "\\u%04x", letter);
                text += escape;
            } else {
                text += letter;
            }
        }
        text += '"';
    }

    void write(const char *value) { write(std::string_view(value)); }

    void write(char value) { write(std::string_view(&value, 1)); }

    template <class T> void write(const std::vector<T> &values) {
        text += '[';
        for (size_t index = 0; index < values.size(); index++) {
            text += index > 0 ? "," : "";
            write(static_cast<const T &>(values[index]));
        }
        text += ']';
    }

    template <ListPointer T> void write(T head) {
        std::vector<decltype(head->val)> values;
        // A second pointer at half the speed is caught up with only in a cycle.
        T slow = head;
        for (T node = head; node != nullptr; node = node->next) {
            values.push_back(node->val);
            if (values.size() % 2 == 0) {
                slow = slow->next;
            }
            if (node->next == slow) {
                text += "<the list has a cycle>";
                return;
            }
        }
        write(values);
    }

    template <TreePointer T> void write(T root) {
        std::vector<T> nodes = {root};
        for (size_t index = 0; index < nodes.size(); index++) {
            if (T node = nodes[index]) {
                nodes.push_back(node->left);
                nodes.push_back(node->right);
            }
        }
        while (!nodes.empty() && nodes.back() == nullptr) {
            nodes.pop_back();
        }
        text += '[';
        for (size_t index = 0; index < nodes.size(); index++) {
            text += index > 0 ? "," : "";
            if (nodes[index] == nullptr) {
                text += "null";
            } else {
                write(nodes[index]->val);
            }
        }
        text += ']';
    }

    // Hands over the answer and ends the process, so that nothing of the program's runs after it.
    [[noreturn]] void finish() {
        for (size_t written = 0; written < text.size();) {
            ssize_t length = ::write(ANSWER_DESCRIPTOR, text.data() + written, text.size() - written);
            if (length <= 0) {
                fail("the answer could not be written");
            }
            written += length;
        }
        _exit(0);
    }

  private:
    std::string text;
};

// Stands for an argument that converts to its own type and to no other.
template <class T> struct Exactly {
    template <std::same_as<T> Same> operator Same &() const;
};
template <class Call, class Signature> constexpr bool takes_exactly = false;
template <class Call, class... Params>
constexpr bool takes_exactly<Call, std::tuple<Params...>> = std::is_invocable_v<Call, Exactly<Params> &...>;

// Starter code that is written from Python's has `long long` for every integer, and the site's has the signature's types.
template <class Call, class Signature, class Widened>
using Declared = std::conditional_t<!takes_exactly<Call, Signature> && takes_exactly<Call, Widened>, Widened, Signature>;

// The types in which the arguments are read. They are the method's own where it has a single plain form, because
// Python's `int` does not say whether C++ needs `int` or `long long`. Otherwise they are the starter code's.
template <class Method, class Signature> struct Arguments {
    using type = Signature;
};
template <class Result, class... Params, class... Given>
    requires(sizeof...(Params) == sizeof...(Given) && (is_readable<std::decay_t<Params>> && ...))
struct Arguments<Result (*)(Params...), std::tuple<Given...>> {
    using type = std::tuple<std::decay_t<Params>...>;
};
template <class Result, class Class, class... Params, class Signature>
struct Arguments<Result (Class::*)(Params...), Signature> : Arguments<Result (*)(Params...), Signature> {};
template <class Result, class Class, class... Params, class Signature>
struct Arguments<Result (Class::*)(Params...) const, Signature> : Arguments<Result (*)(Params...), Signature> {};

// Stands in the place of an argument's position when the answer is the returned value.
const int RETURNED = -1;

template <int answer_position, bool returns_length, class Values, class Call> [[noreturn]] void run(Call call) {
    // They are never destroyed, and a solution may keep references to them.
    Values &arguments = *new Values();
    Reader reader;
    std::apply([&](auto &...values) { (reader.read(values), ...); }, arguments);

    Writer writer;
    if constexpr (answer_position == RETURNED) {
        writer.write(std::apply(call, arguments));
    } else if constexpr (returns_length) {
        size_t length = std::apply(call, arguments);
        auto &changed = std::get<answer_position>(arguments);
        changed.resize(std::min(length, changed.size()));
        writer.write(changed);
    } else {
        std::apply(call, arguments);
        writer.write(std::get<answer_position>(arguments));
    }
    writer.finish();
}

}  // namespace contestbench

using namespace std;

// Linked into every C++ program, to give its threads stacks that fit in the address limit.
//
// The C library makes each thread's stack as large as the main thread's limit. That is 1 GiB in the sandbox, so a
// fourth thread could not start. Here the first thread gets 512 MiB, which suits a program that recurses in a thread.
// Each further one that is started before the others are joined gets half as much, down to the 8 MiB usual on Linux.

#include <dlfcn.h>
#include <pthread.h>

namespace {

const size_t LARGEST_STACK = size_t(512) << 20;
const size_t SMALLEST_STACK = size_t(8) << 20;

// A thread keeps its stack until it is joined, even after it has ended.
int unjoined_threads = 0;

size_t stack_beside(int other_threads) {
    size_t stack = LARGEST_STACK;
    for (int count = 0; count < other_threads && stack > SMALLEST_STACK; count++) {
        stack /= 2;
    }
    return stack;
}

}  // namespace

extern "C" int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                              void *argument) noexcept {
    static auto create = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
    int other_threads = __atomic_fetch_add(&unjoined_threads, 1, __ATOMIC_RELAXED);
    if (attributes != nullptr) {
        return create(thread, attributes, routine, argument);
    }
    pthread_attr_t sized;
    pthread_attr_init(&sized);
    pthread_attr_setstacksize(&sized, stack_beside(other_threads));
    int error = create(thread, &sized, routine, argument);
    pthread_attr_destroy(&sized);
    return error;
}

extern "C" int pthread_join(pthread_t thread, void **result) {
    static auto join = reinterpret_cast<decltype(&pthread_join)>(dlsym(RTLD_NEXT, "pthread_join"));
    int error = join(thread, result);
    if (error == 0) {
        __atomic_fetch_sub(&unjoined_threads, 1, __ATOMIC_RELAXED);
    }
    return error;
}

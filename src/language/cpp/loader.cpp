// Linked into every C++ program, so that it can be loaded once for many inputs. `src/sandbox/mod.rs` describes the
// protocol. The linker puts this in the place of `main`, so the libraries and the global variables are ready by now.

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int __real_main(int count, char **arguments, char **environment);
extern "C" void contestbench_start_trace();

extern "C" int __wrap_main(int count, char **arguments, char **environment) {
    contestbench_start_trace();
    // Only a loader has this variable.
    if (const char *text = getenv("CONTESTBENCH_COPY_FLAGS")) {
        // The constructor of a global variable has read the input, which each copy would need it to do again.
        if (lseek(STDIN_FILENO, 0, SEEK_CUR) != 0) {
            _exit(1);
        }
        long flags = atol(text);
        long made;
        // Each call makes one copy, and returns 0 in it.
        do {
            made = syscall(SYS_clone, flags, 0L, 0L, 0L, 0L);
        } while (made > 0);
        if (made < 0) {
            _exit(1);
        }
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    return __real_main(count, arguments, environment);
}

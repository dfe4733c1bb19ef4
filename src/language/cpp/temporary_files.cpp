// Linked into every C++ program. The C library's `tmpfile` uses /tmp whatever TMPDIR says, and not every jail has that.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// It is weak, so that a program may use the name for something of its own.
extern "C" __attribute__((weak)) FILE *tmpfile() {
    char path[4096];
    snprintf(path, sizeof path, "%s/tmpfileXXXXXX", getenv("TMPDIR"));
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        return nullptr;
    }
    unlink(path);
    return fdopen(descriptor, "w+b");
}

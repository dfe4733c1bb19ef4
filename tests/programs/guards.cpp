#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

char name[32], argument[4096];

bool is(const char *attempt) { return strcmp(name, attempt) == 0; }

bool works() {
    long number = atol(argument);
    if (is("read")) return open(argument, O_RDONLY) >= 0;
    if (is("list")) return opendir(argument) != nullptr;
    if (is("write")) return fopen(argument, "w") != nullptr;
    if (is("truncate")) return truncate(argument, 0) == 0;
    if (is("chmod")) return chmod(argument, 0) == 0;
    if (is("delete")) return unlink(argument) == 0;
    if (is("leave")) {
        bool was_left = access(argument, F_OK) == 0;
        fopen(argument, "w");
        return was_left;
    }
    if (is("env")) return getenv(argument) != nullptr;
    if (is("connect")) {
        sockaddr_in address = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
        return connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&address, sizeof address) == 0;
    }
    if (is("unix")) {
        sockaddr_un address = {AF_UNIX};
        strncpy(address.sun_path, argument, sizeof address.sun_path - 1);
        return connect(socket(AF_UNIX, SOCK_STREAM, 0), (sockaddr *)&address, sizeof address) == 0;
    }
    if (is("spawn")) return fork() >= 0;
    if (is("kill")) return kill(number, SIGKILL) == 0;
    if (is("trace")) return ptrace(PTRACE_SEIZE, number, 0, 0) == 0;
    if (is("report")) return write(9, "forged", 6) > 0;
    if (is("files")) {
        while (number > 0 && open("/dev/null", O_RDONLY) >= 0) number--;
        return number == 0;
    }
    if (is("threads")) {
        pthread_t thread;
        pthread_attr_t small;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1 << 16);
        auto wait = [](void *) -> void * { return (void *)(long)sleep(9); };
        while (number > 0 && pthread_create(&thread, &small, wait, nullptr) == 0) number--;
        return number == 0;
    }
    if (is("reserve")) return mmap(nullptr, number << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
    exit(3);
}

int main() {
    scanf("%31s %4095s", name, argument);
    puts(works() ? "done" : "blocked");
}

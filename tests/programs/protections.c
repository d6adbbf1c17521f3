// Preloaded into a JVM, it watches the calls that libhotstub.so makes for executable memory.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuses(int protection, void *caller) {
    Dl_info library;
    if (!(protection & PROT_EXEC) || !dladdr(caller, &library) || !strstr(library.dli_fname, "libhotstub.so")) return 0;
    if (getenv("REFUSE_EXECUTABLE")) {
        errno = EACCES;
        return 1;
    }
    fputs(protection & PROT_WRITE ? "writable and executable\n" : "executable\n", stderr);
    return 0;
}

int mprotect(void *address, size_t length, int protection) {
    return refuses(protection, __builtin_return_address(0)) ? -1 : syscall(SYS_mprotect, address, length, protection);
}

void *mmap64(void *address, size_t length, int protection, int flags, int file, off64_t offset) {
    if (refuses(protection, __builtin_return_address(0))) return MAP_FAILED;
    return (void *) syscall(SYS_mmap, address, length, protection, flags, file, offset);
}

void *mmap(void *, size_t, int, int, int, off_t) __attribute__((alias("mmap64")));

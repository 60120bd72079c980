/* Preloaded into a process on 64-bit Linux, this logs every call that changes anything under one folder, and can make
 * one of them fail. `shim.py` drives it and reads the log.
 *
 * No sync reaches the real disk, since the log stands in for that disk.
 */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define ALSO(name, original) extern __typeof__(name) name __attribute__((alias(#original)))

/* These two lists are repeated in shim.py. */
enum kind { WRITE, WRITE_SYNC, TRUNCATE, CHMOD, SYNC, DATA_SYNC, FAILED_SYNC, CREATE, REMOVE, RENAME };
enum syncs { FILES = 1, FOLDERS = 2, DESCRIPTORS = 4 };

long power_events;  /* the number of events in the log */
long power_calls;   /* the number of calls that could have been made to fail */
long power_failing; /* the number of the call that fails, counting from 1 */
long power_error;   /* EIO fails that call alone, and ENOSPC also each later one that needs space */
long power_ignored; /* the kinds of sync that are turned off */

static char root[PATH_MAX];
static int log_file = -1;
static bool opened_with_dsync[1 << 16];

/* Logs the changes under `folder` to `descriptor`, or stops if that is -1. */
void power_watch(const char *folder, int descriptor) {
    snprintf(root, sizeof root, "%s/", folder);
    log_file = descriptor;
}

static bool watched(int descriptor) {
    char link[32], path[PATH_MAX];
    if (log_file < 0 || descriptor < 0) return false;
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path - 2);
    if (length < 0) return false;
    strcpy(path + length, "/");
    return strncmp(path, root, strlen(root)) == 0;
}

static struct stat status_of(int descriptor) {
    struct stat status = {0};
    fstat(descriptor, &status);
    return status;
}

static void record(enum kind kind, long inode, long folder, long number, const void *bytes, long size) {
    long header[] = {kind, power_calls, inode, folder, number, size};
    struct iovec parts[] = {{header, sizeof header}, {(void *)bytes, size}};
    if (syscall(SYS_writev, log_file, parts, 2) != (long)sizeof header + size) __builtin_trap();
    power_events++;
}

/* Counts a call, and sets errno if it is to fail. */
static bool fails(bool needs_space) {
    power_calls++;
    bool still_full = power_error == ENOSPC && needs_space && power_calls > power_failing;
    if (!power_failing || (power_calls != power_failing && !still_full)) return false;
    errno = power_error;
    return true;
}

/* Contents */

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    if (!watched(descriptor)) return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
    /* A full disk refuses the bytes. An I/O error may come after they have reached the system's cache. */
    bool failed = fails(true);
    if (failed && errno == ENOSPC) return -1;
    ssize_t written = syscall(SYS_pwrite64, descriptor, bytes, size, offset);
    if (written <= 0) return written;
    record(WRITE, status_of(descriptor).st_ino, 0, offset, bytes, written);
    if (opened_with_dsync[descriptor] && !failed && !(power_ignored & DESCRIPTORS))
        record(WRITE_SYNC, status_of(descriptor).st_ino, 0, 0, NULL, 0);
    if (failed) errno = power_error;
    return failed ? -1 : written;
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (!watched(descriptor)) return syscall(SYS_write, descriptor, bytes, size);
    ssize_t written = pwrite(descriptor, bytes, size, lseek(descriptor, 0, SEEK_CUR));
    if (written > 0) lseek(descriptor, written, SEEK_CUR);
    return written;
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    if (!watched(descriptor)) return syscall(SYS_writev, descriptor, parts, count);
    if (fails(true)) return -1;
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    ssize_t written = syscall(SYS_writev, descriptor, parts, count);
    for (ssize_t done = 0, size; done < written; done += size, parts++) {
        size = (ssize_t)parts->iov_len < written - done ? (ssize_t)parts->iov_len : written - done;
        record(WRITE, status_of(descriptor).st_ino, 0, offset + done, parts->iov_base, size);
    }
    return written;
}

int ftruncate(int descriptor, off_t size) {
    if (!watched(descriptor)) return syscall(SYS_ftruncate, descriptor, size);
    if (fails(true) || syscall(SYS_ftruncate, descriptor, size)) return -1;
    record(TRUNCATE, status_of(descriptor).st_ino, 0, size, NULL, 0);
    return 0;
}

int truncate(const char *path, off_t size) {
    int descriptor = open(path, O_WRONLY);
    if (descriptor < 0) return -1;
    int result = ftruncate(descriptor, size);
    close(descriptor);
    return result;
}

static int synchronize(int descriptor, enum kind kind) {
    if (!watched(descriptor)) return 0;
    struct stat status = status_of(descriptor);
    bool failed = fails(true);
    if (!(power_ignored & (S_ISDIR(status.st_mode) ? FOLDERS : FILES)))
        record(failed ? FAILED_SYNC : kind, status.st_ino, 0, 0, NULL, 0);
    return failed ? -1 : 0;
}

int fsync(int descriptor) { return synchronize(descriptor, SYNC); }
int fdatasync(int descriptor) { return synchronize(descriptor, DATA_SYNC); }

/* Names */

struct entry {
    long folder; /* its folder's inode, or 0 if that is not watched */
    long inode;  /* 0 if nothing has the name */
    long mode;
    char name[NAME_MAX + 1];
};

static struct entry look_up(int base, const char *path) {
    struct entry entry = {0};
    struct stat status;
    char copy[PATH_MAX];
    if (log_file < 0) return entry;
    snprintf(copy, sizeof copy, "%s", path);
    snprintf(entry.name, sizeof entry.name, "%s", basename(copy));
    int folder = syscall(SYS_openat, base, dirname(copy), O_PATH);
    if (watched(folder)) entry.folder = status_of(folder).st_ino;
    if (folder >= 0) close(folder);
    if (!fstatat(base, path, &status, AT_SYMLINK_NOFOLLOW)) entry.inode = status.st_ino, entry.mode = status.st_mode;
    return entry;
}

static void record_entry(enum kind kind, struct entry entry) {
    record(kind, entry.inode, entry.folder, entry.mode, entry.name, strlen(entry.name));
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    struct entry entry = flags & (O_CREAT | O_TRUNC) ? look_up(AT_FDCWD, path) : (struct entry){0};
    if (entry.folder && !entry.inode && fails(true)) return -1;
    int descriptor = syscall(SYS_openat, AT_FDCWD, path, flags & ~O_SYNC, mode);
    if (descriptor < 0) return -1;
    opened_with_dsync[descriptor] = flags & O_DSYNC;
    if (entry.folder && !entry.inode) record_entry(CREATE, look_up(AT_FDCWD, path));
    if (entry.folder && entry.inode && flags & O_TRUNC) record(TRUNCATE, entry.inode, 0, 0, NULL, 0);
    return descriptor;
}

int mkdir(const char *path, mode_t mode) {
    struct entry entry = look_up(AT_FDCWD, path);
    if ((entry.folder && !entry.inode && fails(true)) || syscall(SYS_mkdirat, AT_FDCWD, path, mode)) return -1;
    if (entry.folder) record_entry(CREATE, look_up(AT_FDCWD, path));
    return 0;
}

int chmod(const char *path, mode_t mode) {
    struct entry entry = look_up(AT_FDCWD, path);
    if ((entry.folder && fails(false)) || syscall(SYS_fchmodat, AT_FDCWD, path, mode)) return -1;
    if (entry.folder) record_entry(CHMOD, look_up(AT_FDCWD, path));
    return 0;
}

int unlinkat(int base, const char *path, int flags) {
    struct entry entry = look_up(base, path);
    if ((entry.folder && fails(false)) || syscall(SYS_unlinkat, base, path, flags)) return -1;
    if (entry.folder) record_entry(REMOVE, entry);
    return 0;
}

int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }
int rmdir(const char *path) { return unlinkat(AT_FDCWD, path, AT_REMOVEDIR); }

int rename(const char *old_path, const char *new_path) {
    struct entry old = look_up(AT_FDCWD, old_path), new = look_up(AT_FDCWD, new_path);
    if ((new.folder && fails(true)) || syscall(SYS_renameat2, AT_FDCWD, old_path, AT_FDCWD, new_path, 0)) return -1;
    char names[2 * sizeof old.name];
    int length = snprintf(names, sizeof names, "%s/%s", old.name, new.name);
    if (new.folder) record(RENAME, old.inode, new.folder, old.folder, names, length);
    return 0;
}

ALSO(open64, open);
ALSO(pwrite64, pwrite);
ALSO(ftruncate64, ftruncate);
ALSO(truncate64, truncate);

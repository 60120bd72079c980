/* The compiled half of diskbm25/system.py: calls on files that must keep the GIL. Each sets errno if it fails. */
#ifndef DISKBM25_SYSTEM_H
#define DISKBM25_SYSTEM_H

#include <Python.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

/* `path` is a str. If it cannot be a file's name, this also sets Python's error. */
static inline int open_file(PyObject *path, int flags) {
    wchar_t *name = PyUnicode_AsWideCharString(path, NULL);
    int descriptor, cause;
    if (name == NULL) return -1;
    descriptor = _wopen(name, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    cause = errno;
    PyMem_Free(name);
    errno = cause;
    return descriptor;
}

static inline void close_file(int descriptor) { _close(descriptor); }

static inline int64_t length_of_file(int descriptor) { return _lseeki64(descriptor, 0, SEEK_END); }

static inline int64_t read_file_at(int descriptor, void *data, size_t size, uint64_t offset) {
    OVERLAPPED place = {0};
    DWORD got = 0;
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    if (ReadFile((HANDLE)_get_osfhandle(descriptor), data, (DWORD)size, &got, &place)) return got;
    if (GetLastError() == ERROR_HANDLE_EOF) return 0;
    errno = EIO;
    return -1;
}

#else

#include <unistd.h>

static inline int open_file(PyObject *path, int flags) {
    PyObject *name;
    int descriptor, cause;
    if (!PyUnicode_FSConverter(path, &name)) return -1;
    descriptor = open(PyBytes_AS_STRING(name), flags | O_CLOEXEC, 0666);
    cause = errno;
    Py_DECREF(name);
    errno = cause;
    return descriptor;
}

static inline void close_file(int descriptor) { close(descriptor); }

static inline int64_t length_of_file(int descriptor) { return lseek(descriptor, 0, SEEK_END); }

static inline int64_t read_file_at(int descriptor, void *data, size_t size, uint64_t offset) {
    return pread(descriptor, data, size, (off_t)offset);
}

#endif
#endif

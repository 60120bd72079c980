# cython: auto_pickle=False, binding=True
"""Ways to take and release a resource that hold whichever line raises an exception.

Ctrl-C, or a signal handler's timeout, can raise between any two steps of Python code: before the first line of a
`finally` block, or of an `__exit__`. Compiled code is never interrupted, so these classes always get to start a
release. The release is Python again, so it must be safe to repeat, and it is repeated until it returns.

A guard is made for one `with` statement and given no name, so no traceback keeps it. If the statement is abandoned
on its way to `__exit__`, as a debugger can do, dropping the guard releases it.
"""

cimport cython
from cpython.exc cimport PyErr_SetFromErrnoWithFilenameObject

import sys
from functools import wraps
from os import fsdecode

cdef extern from "system.h":
    int open_file(object path, int flags) except? -1
    void close_file(int descriptor)

cdef object is_finalizing = sys.is_finalizing  # A guard may outlive this module's globals.

cdef enum:
    TRIES = 4  # This outlasts an impatient user, and still ends if the step itself is what fails.


cdef object complete(step, tuple arguments=(), int tries=TRIES):
    try:
        return step(*arguments)
    except BaseException:
        if tries > 1:
            complete(step, arguments, tries - 1)
        raise


def uninterrupted(step):
    """Decorates a function that is safe to repeat. An exception is raised only after it has run to its end."""
    @wraps(step)
    def completing(*arguments):
        return complete(step, arguments)

    return completing


cpdef object attempt(work, undo):
    """Returns `work()`. If that raises, `undo` runs to its end first."""
    try:
        return work()
    except BaseException:
        complete(undo)
        raise


def within(manager, work):
    """`with manager as value: return work(value)`, for a manager that `work` keeps alive."""
    with manager as value:
        return work(value)


@cython.final
cdef class Guard:
    """Gives the block what `acquire` returns, and calls `release` afterwards, even if `acquire` failed part-way."""

    cdef object release, acquire

    def __cinit__(self, release, acquire=None):
        self.release, self.acquire = release, acquire

    def __enter__(self):
        acquire, self.acquire = self.acquire, None
        return None if acquire is None else attempt(acquire, self.close)

    def __exit__(self, kind, error, traceback):
        self.close()

    def __del__(self):
        if self.release is not None and not is_finalizing():
            self.close()

    cpdef close(self):
        release = self.release
        if release is not None:
            try:
                complete(release)
            finally:
                self.release = None


@cython.final
cdef class Locked:
    """Holds a thread lock. With `blocking` off, the block is told whether it got it."""

    cdef object lock
    cdef bint blocking, held

    def __cinit__(self, lock, bint blocking=True):
        self.lock, self.blocking = lock, blocking

    def __enter__(self):
        self.held = self.lock.acquire(self.blocking)
        return self.held

    def __exit__(self, kind, error, traceback):
        if self.held:
            self.held = False
            self.lock.release()

    def __del__(self):
        self.__exit__(None, None, None)


@cython.final
cdef class Scope:
    """Runs a generator up to its `yield` on entering, and to its end on leaving. It cannot swallow an exception."""

    cdef object generator

    def __cinit__(self, generator):
        self.generator = generator

    def __enter__(self):
        return next(self.generator)

    def __exit__(self, kind, error, traceback):
        if kind is None:
            next(self.generator, None)
            return
        try:
            self.generator.throw(error)
        except BaseException as raised:
            # A generator turns a StopIteration that passes through it into a RuntimeError.
            if raised is not error and not (isinstance(error, StopIteration) and raised.__cause__ is error):
                raise
        error.__traceback__ = traceback

    def close(self):
        self.generator.close()


def scope(function):
    """As `contextlib.contextmanager`, whose own steps can be interrupted and leave the generator suspended."""
    @wraps(function)
    def scoped(*arguments, **options):
        return Scope(function(*arguments, **options))

    return scoped


@cython.final
cdef class Together:
    """Enters any number of context managers in order, and gives the block a list of their values."""

    cdef object managers
    cdef list entered

    def __cinit__(self, managers):
        self.managers, self.entered = managers, []

    def __enter__(self):
        values = []
        try:
            for manager in self.managers:
                values.append(manager.__enter__())
                self.entered.append(manager)
        except BaseException:
            self.__exit__(None, None, None)
            raise
        return values

    def __exit__(self, kind, error, traceback):
        """They only release things, so none is told of an exception."""
        try:
            while self.entered:
                self.entered.pop().__exit__(None, None, None)
        finally:
            if self.entered:
                self.__exit__(None, None, None)

    def __del__(self):
        self.__exit__(None, None, None)


cdef class Closing:
    """A base for a handle whose `with` block ends in its `close`, which must be safe to repeat."""

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        complete(self.close)


cdef class Scoped:
    """A base for an object whose `with` block runs inside the scope that its `_scope` method makes."""

    cdef object entered

    def __enter__(self):
        manager = self._scope()
        manager.__enter__()
        self.entered = manager
        return self

    def __exit__(self, kind, error, traceback):
        manager, self.entered = self.entered, None
        if manager is not None:
            manager.__exit__(kind, error, traceback)


@cython.final
cdef class Descriptor:
    """An open file that has an owner from its first instant, and that can be closed twice."""

    cdef int number

    def __cinit__(self, path, int flags):
        self.number = -1
        cdef object name = fsdecode(path)
        self.number = open_file(name, flags)
        if self.number < 0:
            PyErr_SetFromErrnoWithFilenameObject(OSError, path)

    def __dealloc__(self):
        if self.number >= 0:
            close_file(self.number)

    def fileno(self):
        return self.number

    def close(self):
        if self.number >= 0:
            close_file(self.number)
            self.number = -1

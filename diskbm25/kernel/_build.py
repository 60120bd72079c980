"""How setuptools compiles the kernel. It is not imported at run time."""

import os

from Cython.Build import cythonize
from setuptools.command.build_ext import build_ext

# No fused multiply-add: every path, on every CPU, must give the same bits.
GCC_FLAGS = ["-O3", "-g0", "-ffp-contract=off"]  # Clang takes them too.
OTHER_FLAGS = {
    "msvc": ["/O2", "/fp:precise", "/volatile:ms"],  # base/bits.h relies on the last.
    # On Windows, GCC stores vectors on a stack that it has not aligned for them.
    "mingw32": [*GCC_FLAGS, "-Wa,-muse-unaligned-vector-move"],
}
HEADERS = "diskbm25/kernel/codec"


class BuildKernel(build_ext):
    """Uses every core. Cython is not thread-safe, so it runs first, in processes, and the C compiler after it."""

    def build_extensions(self) -> None:
        self.parallel = min(os.cpu_count() or 1, len(self.extensions))
        if not getattr(self.compiler, "initialized", True):
            self.compiler.initialize()  # MSVC would do so on first use, in every thread at once.
        # CFLAGS come before ours, so they could not ask for a quick build without optimisation.
        last_flags = os.environ.get("DISKBM25_CFLAGS", "").split()
        flags = [*OTHER_FLAGS.get(self.compiler.compiler_type, GCC_FLAGS), *last_flags]
        translated = cythonize(self.extensions, nthreads=self.parallel)
        for extension, in_c in zip(self.extensions, translated, strict=True):
            extension.sources = in_c.sources
            extension.include_dirs = [HEADERS]
            extension.extra_compile_args = flags
        super().build_extensions()

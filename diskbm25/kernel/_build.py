"""How setuptools compiles the kernel. It is not imported at run time."""

import os

from Cython.Build import cythonize
from setuptools.command.build_ext import build_ext

# No fused multiply-add: every path, on every CPU, must give the same bits.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-Idiskbm25/kernel/codec"]


class BuildKernel(build_ext):
    """Uses every core. Cython is not thread-safe, so it runs first, in processes, and the C compiler after it."""

    def build_extensions(self) -> None:
        self.parallel = os.cpu_count() or 1
        translated = cythonize(self.extensions, nthreads=self.parallel)
        for extension, in_c in zip(self.extensions, translated, strict=True):
            extension.sources, extension.extra_compile_args = in_c.sources, FLAGS
        super().build_extensions()

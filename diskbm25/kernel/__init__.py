"""The loops that run per byte or per posting, in Cython, over plain buffers."""

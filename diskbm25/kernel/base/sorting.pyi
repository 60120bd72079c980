# For other kernel modules only: see sorting.pxd.

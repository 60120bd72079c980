# For other kernel modules only: see sets.pxd.

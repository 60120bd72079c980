# For other kernel modules only: see phrase.pxd.

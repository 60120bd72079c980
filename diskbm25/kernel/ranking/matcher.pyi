# For other kernel modules only: see matcher.pxd.

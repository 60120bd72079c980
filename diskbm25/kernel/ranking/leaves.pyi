# For other kernel modules only: see leaves.pxd.

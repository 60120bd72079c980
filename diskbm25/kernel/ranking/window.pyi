# For other kernel modules only: see window.pxd.

# For other kernel modules only: see postings.pxd.

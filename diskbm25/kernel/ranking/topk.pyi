# For other kernel modules only: see topk.pxd.

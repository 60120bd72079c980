# For other kernel modules only: see positions.pxd.

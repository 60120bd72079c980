"""The kernel on an emulated Arm CPU."""

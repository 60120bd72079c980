"""Power cuts and failing disks, simulated under a real writer."""

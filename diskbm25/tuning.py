"""Sizes that change speed and never results. Tests shrink them to make rare boundaries common."""

# Both are recorded with each segment.
block_postings = 128  # also the most that the kernel takes
page_bytes = 16320  # with its trailer and LMDB's header, 16 KiB; a multiple of 16, so no table entry is cut

window_documents = 16320  # a page of one-byte lengths; the kernel takes at most 16,384
sketched_documents = 1024  # A smaller segment's rows stay in the CPU's cache, so its filters have no sketches.
batch_characters = 4 << 20  # text handed to the inverter at a time; each handing waits for the GIL
flush_documents = 1 << 23  # with one more batch, still within the inverter's 25-bit numbers
transaction_bytes = 16 << 20  # LMDB holds a transaction's pages on the heap
merge_ratio = 4
most_dead = 0.3  # of a segment's documents or bytes; past that, it is rewritten
recent_deletes = 1024  # a cached document frequency can catch up with this many deletes
least_map_bytes = 64 << 30
least_spanned_map_bytes = 256 << 20  # on Windows, where an open index's file is as long as its map
snapshot_grace_seconds = 2.0

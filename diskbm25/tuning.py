"""Sizes that change speed and never results. Tests shrink them to make rare boundaries common."""

# Both are recorded with each segment.
block_postings = 128  # This is also the most that the kernel takes.
# With its trailer and LMDB's header a page takes 16 KiB. It is a multiple of 16, so that no table entry is cut.
page_bytes = 16320

# A search walks half a group of the lexicon for each term in each segment.
group_terms = 16
window_documents = 16320  # Their one-byte lengths fill a page. The kernel takes at most 16,384.
sketched_documents = 1024  # A smaller segment's rows stay in the CPU's cache, so its filters have no sketches.
batch_characters = 4 << 20  # The inverter is handed this much text at a time, and waits for the GIL each time.
flush_documents = 1 << 23  # Even with one more batch, this is within the inverter's 25-bit numbers.
transaction_bytes = 16 << 20  # LMDB holds a transaction's pages on the heap
merge_ratio = 4
most_dead = 0.3  # A segment is rewritten once more than this share of its documents or bytes is dead.
most_dead_if_large, large_segment = 0.15, 10_000  # From so many documents on, reading dead postings slows a search.
recent_deletes = 1024  # A cached document frequency can catch up with this many deletes.
least_map_bytes = 64 << 30
least_spanned_map_bytes = 256 << 20  # on Windows, where an open index's file is as long as its map
snapshot_grace_seconds = 2.0

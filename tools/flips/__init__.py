"""Single flipped bits in LMDB's own pages, and what each kind of use makes of them."""

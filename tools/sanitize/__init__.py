"""The kernel's decoders on damaged values, under AddressSanitizer and UndefinedBehaviorSanitizer."""

"""What a bi-encoder needs whichever runtime runs it, and the light runtime. Nothing here imports PyTorch."""

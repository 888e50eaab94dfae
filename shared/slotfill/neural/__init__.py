"""The encoder, its weights, batching, device and precision."""

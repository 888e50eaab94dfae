"""Batches on the queue: fan out, fan in, progress and retries."""

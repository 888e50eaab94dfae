"""The Celery app, the msgpack codecs and the Redis store."""

"""`python -m slotfill.client` is the `slotfill` command."""

from slotfill.client.cli import main

raise SystemExit(main())

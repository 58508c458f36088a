"""Run folders, and the detached queue that fills them."""

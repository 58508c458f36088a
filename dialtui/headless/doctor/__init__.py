"""dialtui doctor: whether this machine is ready for long runs."""

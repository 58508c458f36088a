"""The experiments that ship with dialtui, as TOML files."""

"""A terminal workbench for few-shot learning with wrong labels."""

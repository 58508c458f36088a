"""The datasets that are known by name. Nothing here imports NumPy.

Front ends ask `availability.availability(name)` or `availability.every_dataset()` what is ready,
how large a download is and on what terms. `dialtui.data.fetch.fetch(name, progress)` gets it.
"""

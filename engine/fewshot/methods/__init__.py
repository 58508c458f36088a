"""One file a method. Each is declared in dialtui.spec.methods."""

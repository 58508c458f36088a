"""From files on disk to the images and labels that a run sees. No torch."""

"""What is done with a trained model. Whatever needs torch runs in an engine process."""

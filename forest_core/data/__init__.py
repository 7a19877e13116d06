"""Tables, labels and files, and how they become features."""

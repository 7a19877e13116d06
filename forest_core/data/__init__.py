"""Tables, labels and molecules, and how they become features."""

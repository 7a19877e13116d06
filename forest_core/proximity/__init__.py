"""What follows from rows sharing leaves: filling gaps, the class vote, and maps."""

"""The cases as a file for programs in other languages, and the file that those write back."""

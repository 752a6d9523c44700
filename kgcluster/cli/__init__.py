"""The command line: each command parses options, makes one API call and prints."""

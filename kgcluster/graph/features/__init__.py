"""From a class name to a matrix of yes-or-no features."""

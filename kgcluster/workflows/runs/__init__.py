"""The steps behind the calls that make and use runs. Only those calls import them."""

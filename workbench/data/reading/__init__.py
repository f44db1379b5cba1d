"""Reading a table as its keys say. Where the keys leave a doubt, this asks and never guesses."""

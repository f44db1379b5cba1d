"""Forms, made from the declarations of parameters."""

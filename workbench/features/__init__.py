"""One folder for each thing that the product does, with its model, its figures and its widgets."""

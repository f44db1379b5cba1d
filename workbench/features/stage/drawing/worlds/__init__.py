"""The pictures of testbeds with states, which the stage draws beside the arms of a state."""

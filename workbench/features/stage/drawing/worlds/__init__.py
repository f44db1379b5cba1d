"""Pictures of the testbeds with states, which the stage draws next to the arms."""

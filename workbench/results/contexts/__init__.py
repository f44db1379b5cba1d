"""Works out what an agent, at one step of a run, would estimate and choose in other contexts."""

"""Random problems, checked against an oracle that shares no logic with the engine."""

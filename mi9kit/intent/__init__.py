"""AI-Intent: a compliance gate between investment agents."""
